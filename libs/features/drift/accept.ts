import type { AcceptDrift } from '#contract';
import { LedgerError } from '#core';
import {
  derivedAggregate,
  listEvent,
  projectedHead,
  selector,
  stateHead,
  stateVault,
} from '#features/states';
import { StateReader } from '#redaction';
import { stateIdOf, type Ledger } from '#store';
import type { DriftEvents } from './changes.js';
import type { BaselineItem, EndedDrift } from './domain/events.js';
import { accepting } from './domain/observe.js';
import { storedObjects, trackedObjects } from './findings.js';

/** Ends the open findings of what a target selects, and expects their values from now on. Resolves with their ids. */
export async function acceptDrift(
  ledger: Ledger,
  reader: StateReader,
  { address, id, reason }: AcceptDrift,
  readAgain: () => Promise<StateReader>,
): Promise<number[]> {
  const { state, caller } = reader;
  const isSelected = selector([address]);
  const vault = await stateVault(ledger, state, await stateHead(ledger, state));
  let ids: number[] = [];
  await ledger.journal.commit(
    `drift-${stateIdOf(state)}`,
    derivedAggregate,
    { actor: caller.actor, state },
    async (source): Promise<DriftEvents> => {
      const { tables } = await readAgain();
      const version = projectedHead(tables, state)?.latest?.version ?? 0;
      const stored = await storedObjects(tables, ledger, state, version);
      const chosen = [...(await trackedObjects(tables, ledger, state, version))].flatMap(
        ([at, { finding, baseline }]) =>
          finding &&
          finding.id === (id ?? finding.id) &&
          isSelected({ address: at, tainted: false, provider: '-' })
            ? { address: at, finding, baseline }
            : [],
      );
      if (!source || chosen.length === 0) {
        throw new LedgerError(
          'not-found',
          'no_finding',
          `${address} has no open finding${id === undefined ? '' : ` ${id}`}.`,
          {
            remedy: 'List the open findings with: tfledger drift',
          },
        );
      }
      ids = chosen.map(({ finding }) => finding.id);
      // The head is the reactor's place in the log, which this must leave as it is.
      const context = { vault, facts: { source, at: ledger.clock().toISOString(), version } };
      const ended = chosen.map((one): EndedDrift => ({
        id: one.finding.id,
        address: one.address,
        how: 'accepted',
      }));
      const baselines = chosen.map((one): BaselineItem => ({
        ...accepting(one.finding, stored(one.address) ?? one.finding.before, one.baseline),
        address: one.address,
      }));
      return [
        ...(await listEvent(context, 'DriftAccepted', ended, { note: await vault.put(Buffer.from(reason)) })),
        ...(await listEvent(context, 'BaselinesSet', baselines)),
      ];
    },
  );
  return ids;
}
