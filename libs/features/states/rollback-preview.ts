import type { RollbackChange, RollbackOutputChange, RollbackPreview } from '#contract';
import { jsonEqual } from '#core';
import type { StateReader } from '#redaction';
import { compareStates, parseAddress, readEntry, type ReadableState, type StateEntry } from '#terraform';
import { outputChanges, outputName } from './entries.js';
import { projectedHead } from './list-states.js';
import { lastReadable } from './version-rows.js';
import { findVersion, inspectVersion } from './versions.js';

/** What going back to `old` does to the state's knowledge of objects. It changes no real object. */
function rollbackChanges(current: ReadableState | undefined, old: ReadableState): RollbackChange[] {
  const row = ({ address, deposed }: StateEntry, effect: RollbackChange['effect']): RollbackChange => ({
    address,
    deposed,
    effect,
  });
  return compareStates(current, old).flatMap(({ kind, before, after }) => {
    if (!before || !current) return after ? [row(after, 'revived')] : [];
    if (!after) return [row(before, 'forgotten')];
    if (kind === 'moved') return [{ ...row(before, 'moved'), movedTo: after.address }];
    const isSameObject =
      parseAddress(before.address).mode === 'data' ||
      jsonEqual(readEntry(current, before).attributes.id, readEntry(old, after).attributes.id);
    return isSameObject ? [row(before, 'reverted')] : [row(before, 'forgotten'), row(after, 'revived')];
  });
}

function rollbackOutputs(current: ReadableState | undefined, old: ReadableState): RollbackOutputChange[] {
  return outputChanges(current, old).flatMap(({ before, after }): RollbackOutputChange[] => {
    if (after) return [{ name: outputName(after), effect: before ? 'reverted' : 'restored' }];
    return before ? [{ name: outputName(before), effect: 'removed' }] : [];
  });
}

export async function previewRollback(
  reader: StateReader,
  { version }: { readonly version: number },
): Promise<RollbackPreview> {
  const { tables, state } = reader;
  const current = findVersion(reader);
  const old = await inspectVersion(reader, String(version));
  const comparedWith = lastReadable(tables, state, Math.max(current.version, version))?.version ?? version;
  const readable = await inspectVersion(reader, String(comparedWith), old);
  const known = projectedHead(tables, state)?.deleted ? undefined : readable.state;
  return {
    currentVersion: current.version,
    comparedWith,
    changes: rollbackChanges(known, old.state),
    outputs: rollbackOutputs(known, old.state),
  };
}
