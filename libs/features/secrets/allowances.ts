import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { Page, SecretAllowance, SecretPlace } from '#contract';
import type { Principal } from '#core';
import { stateHead, stateVault } from '#features/states';
import { allowanceOf, setAllowance, StateReader } from '#redaction';
import { fromJson, Ledger, stateIdOf, toJson, type Projection } from '#store';
import { parseFieldPath, printFieldPath } from '#terraform';
import { allowanceAggregate, decideAllow, decideRevoke, isAllowanceEvent } from './domain/allowances.js';
import { openObject } from './explain.js';
import { db } from './tables.js';

const streamOf = (state: string): string => `allowances-${stateIdOf(state)}`;

export async function allowValue(
  ledger: Ledger,
  reader: StateReader,
  request: SecretPlace & { readonly at?: string; readonly reason: string },
): Promise<SecretAllowance> {
  const { state, caller } = reader;
  const { subject, redactor, address } = await openObject(reader, request);
  const steps = parseFieldPath(request.path);
  const texts = allowanceOf(redactor, subject, steps);
  const vault = await stateVault(ledger, state, await stateHead(ledger, state));
  const allowance = {
    address,
    attribute: String(steps[0]),
    path: await vault.put(Buffer.from(printFieldPath(steps))),
    texts: await vault.putJson(texts),
    note: await vault.put(Buffer.from(request.reason)),
  };
  const { head } = await ledger.journal.commit(
    streamOf(state),
    allowanceAggregate,
    { actor: caller.actor, state },
    (current) => decideAllow(current, allowance),
  );
  const time = ledger.clock().toISOString();
  return {
    id: head.last,
    address,
    path: printFieldPath(steps),
    reason: redactor.text(request.reason),
    actor: caller.actor,
    time,
  };
}

export async function revokeAllowance(
  ledger: Ledger,
  { actor }: Principal,
  {
    state,
    allowance: id,
    reason,
  }: { readonly state: string; readonly allowance: number; readonly reason?: string },
): Promise<void> {
  const vault = await stateVault(ledger, state, await stateHead(ledger, state));
  const note = reason ? await vault.put(Buffer.from(reason)) : undefined;
  await ledger.journal.commit(streamOf(state), allowanceAggregate, { actor, state }, (head) =>
    decideRevoke(head, id, note),
  );
}

export function listAllowances(reader: StateReader, paging: Paging): Promise<Page<SecretAllowance>> {
  const standing = db.selectFrom('allowances').selectAll().where('state', '=', reader.state);
  const rows = reader.tables.all(
    standing
      .where('id', '>', cursorNumber(paging))
      .orderBy('id')
      .limit(paging.limit + 1),
  );
  return mapPageInTurn(
    pageOf(rows, paging, ({ id }) => id),
    async ({ id, event }) => {
      const { actor, time, data } = fromJson(event);
      const path = await reader.inspect(({ vaults }) => vaults.get(data.path));
      return {
        id,
        address: data.address,
        path: path.toString(),
        reason: (await reader.note(data.note)) ?? '',
        actor,
        time,
      };
    },
  );
}

export const allowancesProjection: Projection = {
  revision: 1,
  async onEvent({ event }, { tables, ledger }) {
    if (!isAllowanceEvent(event)) return;
    const {
      state,
      data: { id },
    } = event;
    if (event.type === 'SecretAllowed') {
      // One that lost a race with a purge has no key, and must leave no row.
      await ledger.vaults.forReading(event.data.texts.key);
      tables.run(db.insertInto('allowances').values({ state, id, event: toJson(event) }));
    } else tables.run(db.deleteFrom('allowances').where((row) => row.and({ state, id })));
    setAllowance(tables, state, id, event.type === 'SecretAllowed' ? event.data.texts : undefined);
  },
};
