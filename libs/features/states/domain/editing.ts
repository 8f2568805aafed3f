import { LedgerError } from '#core';
import { isSerial, parseAddress, type ReadableState, type ScannedState, type StateEntry } from '#terraform';
import type { VersionFacts } from './events.js';
import type { StateHead } from './head.js';
import { requireUnlocked } from './locking.js';

/** The version that an edit by the server follows. */
export function requireEditable(head: StateHead, expectedVersion: number | undefined): VersionFacts {
  requireUnlocked(head);
  const { latest } = head;
  if (!latest) {
    throw new LedgerError('not-found', 'unknown_version', 'The state has no version yet.', {
      remedy: 'Run an apply, or: tfledger import FILE',
    });
  }
  if (expectedVersion === undefined || expectedVersion === latest.version) return latest;
  throw new LedgerError(
    'conflict',
    'state_changed',
    `The state is now at version ${latest.version}, not ${expectedVersion}. Nothing was changed.`,
    { remedy: 'Look at the preview again.' },
  );
}

export function requireReadable(state: ScannedState, version: number): ReadableState {
  if (state.kind === 'readable') return state;
  throw new LedgerError(
    'conflict',
    'state_opaque',
    `Version ${version} is opaque, so the server cannot edit it. ${state.detail}`,
    {
      remedy:
        "Use the engine's own command, or: tfledger export --at VERSION, then: tfledger import --replace FILE",
    },
  );
}

/**
 * Above every serial that the state ever had, so that every saved plan goes stale. For another backend it is the very
 * next, so that the engine refuses to push it over a write that came between.
 */
export function nextSerial({ highestSerial, mirror, latest }: StateHead): string {
  const serial = String(BigInt((mirror ? latest?.serial : highestSerial) ?? '0') + 1n);
  if (isSerial(serial)) return serial;
  throw new LedgerError('conflict', 'serial_exhausted', 'The state has had the highest serial there is.', {
    remedy: 'Export it, lower its serial, and import it under another name.',
  });
}

/** Of the selected objects, those whose flag must change. */
export function taintChanges(selected: readonly StateEntry[], tainted: boolean): StateEntry[] {
  const current = selected.filter(
    ({ address, deposed }) => !deposed && parseAddress(address).mode === 'managed',
  );
  if (current.length > 0) return current.filter((entry) => entry.tainted !== tainted);
  throw new LedgerError('invalid', 'not_taintable', 'Only data sources or deposed objects are selected.', {
    remedy: 'Name a managed resource. Every apply reads data sources again and destroys deposed objects.',
  });
}
