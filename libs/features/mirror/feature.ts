import { handleCommand, handleQuery, type CommandContext, type Feature } from '#bus';
import { mirrorOperations, type CopyOutcome } from '#contract';
import { LedgerError, parseTime } from '#core';
import { refuseRunToken } from '#features/runs';
import { commitToState, stateHead, versionsWithSerial } from '#features/states';
import type { StateReader } from '#redaction';
import { addCopy, isDueForConfirmation, type Copy } from './copies.js';
import { requireMirrorOf } from './domain/binding.js';
import { requireListedAfter } from './domain/order.js';
import { findMirror, FROM_THE_INDEX, locationsProjection, mirrorOf, openMirror } from './locations.js';
import { migrate, undoMigration } from './migration.js';

function copy(
  { ledger, caller, read }: CommandContext<{ state: string }>,
  given: Copy,
): Promise<CopyOutcome> {
  refuseRunToken(caller);
  return addCopy(ledger, caller, given, async (lineage, serial) =>
    versionsWithSerial((await read()).tables, given.state, lineage, serial),
  );
}

async function exportStaged(reader: StateReader, { edit }: { readonly edit: string }): Promise<Buffer> {
  const { mirror } = await reader.inspect((ledger) => stateHead(ledger, reader.state));
  const staged = mirror?.staged?.find(({ id }) => id === edit);
  if (staged)
    return (await reader.openRaw(({ files }) => files.document(staged.document), { via: 'staged' })).bytes;
  throw new LedgerError(
    'not-found',
    'nothing_staged',
    `${reader.state} has changed since the edit was staged, or has no such edit. Nothing was written.`,
    {
      remedy: 'Run the command again.',
    },
  );
}

/** States that live in another backend: their copies, and their move here. */
export const mirrorFeature: Feature = {
  projections: [locationsProjection],
  handlers: [
    handleQuery(mirrorOperations.findMirror, findMirror, FROM_THE_INDEX),
    handleCommand(mirrorOperations.openMirror, ({ ledger, caller, read }, input) => {
      refuseRunToken(caller);
      return openMirror(ledger, caller, input, () => read(FROM_THE_INDEX));
    }),
    handleCommand(mirrorOperations.copyPulled, (context, pulled) =>
      copy(context, { ...pulled, facts: { by: context.caller.actor, current: true, server: pulled.server } }),
    ),
    handleCommand(mirrorOperations.copyListed, (context, { id, time, current, who, operation, ...rest }) => {
      const listed = { id, time: parseTime(time, context.ledger.clock()) };
      const facts = { by: context.caller.actor, current: current || undefined, listed, server: rest.server };
      return copy(context, { ...rest, facts, lock: { who, operation } });
    }),
    handleCommand(mirrorOperations.confirmListed, async ({ ledger, caller }, { state, location, listed }) => {
      refuseRunToken(caller);
      const { head } = await commitToState(ledger, state, caller, (head) => {
        const mirror = requireMirrorOf(state, head, location);
        requireListedAfter(state, mirror, listed);
        const data = { copy: { by: caller.actor, current: true }, version: head.latest?.version } as const;
        return mirror.isInOrder && isDueForConfirmation(mirror, ledger.clock())
          ? [{ type: 'CopyMatched', data }]
          : [];
      });
      return mirrorOf(state, head);
    }),
    handleQuery(mirrorOperations.exportStaged, exportStaged, { fromStreams: true }),
    handleCommand(mirrorOperations.migrate, ({ ledger, caller }, migration) => {
      refuseRunToken(caller);
      return migrate(ledger, caller, migration);
    }),
    handleCommand(mirrorOperations.undoMigration, ({ ledger, caller }, undo) => {
      refuseRunToken(caller);
      return undoMigration(ledger, caller, undo);
    }),
  ],
};
