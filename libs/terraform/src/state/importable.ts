import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { LedgerError } from '#core';
import { scanState } from './scan.js';
import type { OpaqueReason, ScannedState } from './scanned-state.js';

const USE_A_STATE = 'Import a state file, such as the output of: terraform state pull';

/** Encrypted states and other format versions are real states, and are imported as opaque. */
const REMEDIES: Readonly<Partial<Record<OpaqueReason, string>>> = {
  truncated: 'Download or copy the file again.',
  'invalid-json': USE_A_STATE,
  'not-a-state': USE_A_STATE,
  plan: USE_A_STATE,
  'too-deep': 'Raise TFLEDGER_MAX_DEPTH.',
};

/** A saved state file as the engine must get it back: UTF-8, with no byte-order mark. */
export function readImportable(file: Buffer, maxDepth: number): ScannedState {
  const state = scanState(Buffer.from(legacyHookDecode(file)), { maxDepth });
  if (state.kind === 'readable') return state;
  const remedy = REMEDIES[state.reason];
  if (remedy === undefined) return state;
  throw new LedgerError('invalid', 'not_importable', `The file cannot be imported. ${state.detail}`, {
    remedy,
  });
}
