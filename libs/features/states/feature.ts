import { handleCommand, handleQuery, type Feature, type Handler } from '#bus';
import { adminOperations, editOperations, lockOperations, stateOperations } from '#contract';
import { parseTime } from '#core';
import { readsFormat } from '#redaction';
import { isKnownState } from '#store';
import { stateFormat } from './domain/format.js';
import { rollBack, setTaint } from './edits.js';
import { engineOperations } from './engine-operations.js';
import { importState } from './imports.js';
import { listLocks, listStates, stateSummary } from './list-states.js';
import { lockState, unlockState } from './locks.js';
import { holdState, releaseState } from './manual-locks.js';
import { outputsOnlyState } from './outputs-only.js';
import { statesProjection } from './projection.js';
import { backUp, purgeState } from './purge.js';
import { exportRejectedWrite, listRejectedWrites } from './rejected-writes.js';
import { previewRollback } from './rollback-preview.js';
import type { RunRules } from './run-rules.js';
import { selectObjects } from './selection.js';
import { versionWithDigest } from './version-rows.js';
import type { StateProjection } from './version-steps.js';
import { exportVersion, findVersion, listVersions } from './versions.js';
import { deleteState, readState, writeState } from './writes.js';

function engineHandlers(rules: RunRules): Handler[] {
  return [
    handleQuery(engineOperations.read, readState, { fromStreams: true }),
    handleQuery(engineOperations.readOutputs, outputsOnlyState, { anyState: true }),
    handleCommand(engineOperations.write, ({ ledger, caller }, write) =>
      writeState(ledger, write.state, caller, write, rules),
    ),
    handleCommand(engineOperations.delete, ({ ledger, caller }, { state, lockId }) =>
      deleteState(ledger, state, caller, lockId),
    ),
    handleCommand(engineOperations.lock, ({ ledger, caller }, { state, lock }) =>
      lockState(ledger, state, caller, lock, rules),
    ),
    handleCommand(engineOperations.unlock, ({ ledger, caller }, unlock) =>
      unlockState(ledger, unlock.state, caller, unlock),
    ),
  ];
}

const editHandlers: Handler[] = [
  ...(['taint', 'untaint'] as const).map((operation) =>
    handleCommand(
      editOperations[operation],
      async ({ ledger, caller, read }, { state, target, reason, expectedVersion, stage }) => {
        await read();
        return setTaint(ledger, state, caller, {
          ...{ operation, expectedVersion, stage },
          select: (entries) => selectObjects(entries, target),
          reason: reason || `${operation} ${target.join(' ')}`,
        });
      },
    ),
  ),
  handleQuery(editOperations.previewRollback, previewRollback),
  handleCommand(
    editOperations.rollBack,
    async ({ ledger, caller, read }, { state, version, reason, expectedVersion, stage }) =>
      rollBack(ledger, state, caller, findVersion(await read(), String(version)), {
        reason: reason || `rollback to version ${version}`,
        ...{ expectedVersion, stage },
      }),
  ),
  handleCommand(stateOperations.importState, ({ ledger, caller, read }, input) => {
    const { state, file, batch, replace = false, more = false } = input;
    const time = input.time === undefined ? undefined : parseTime(input.time, ledger.clock());
    return importState(ledger, state, caller, { file, time, batch, replace, more }, async (digest) =>
      versionWithDigest((await read({ anyState: true })).tables, state, digest),
    );
  }),
  handleCommand(stateOperations.deleteState, ({ ledger, caller }, { state }) =>
    deleteState(ledger, state, caller),
  ),
  handleCommand(adminOperations.purgeState, async ({ ledger, caller, read }, { state }) => {
    const versions = await purgeState(ledger, state, caller, async () =>
      isKnownState((await read({ anyState: true, evenSetAside: true })).tables, state),
    );
    // A server that the CLI started for this command would otherwise stop with the rows still there.
    await read();
    return { state, versions };
  }),
];

/** States, their locks and their versions. */
export function statesFeature(rules: RunRules): Feature<StateProjection> {
  return {
    formats: [stateFormat, readsFormat],
    projections: [statesProjection],
    handlers: [
      ...engineHandlers(rules),
      ...editHandlers,
      handleQuery(stateOperations.listStates, listStates),
      handleQuery(stateOperations.getState, stateSummary, { evenSetAside: true }),
      handleQuery(stateOperations.listVersions, listVersions),
      handleQuery(stateOperations.exportVersion, exportVersion),
      handleQuery(stateOperations.listRejectedWrites, listRejectedWrites),
      handleQuery(stateOperations.exportRejectedWrite, exportRejectedWrite),
      handleQuery(adminOperations.backup, (reader) => reader.inspect(backUp), { fromStreams: true }),
      handleQuery(lockOperations.listLocks, listLocks, { evenSetAside: true }),
      handleCommand(lockOperations.holdState, async ({ ledger, caller, read }, hold) => {
        // A lock on a misspelt name would protect nothing, and reading fails for one.
        await read({ evenSetAside: true });
        return { id: await holdState(ledger, hold.state, caller, hold, rules) };
      }),
      handleCommand(lockOperations.releaseState, ({ ledger, caller }, release) =>
        releaseState(ledger, release.state, caller, release),
      ),
    ],
  };
}
