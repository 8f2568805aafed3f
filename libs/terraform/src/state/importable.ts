import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding.js';
import { LedgerError, type Steps } from '#core';
import { scanInSteps } from './scan.js';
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

function notImportable(cause: string, remedy: string): LedgerError {
  return new LedgerError('invalid', 'not_importable', `The file cannot be imported. ${cause}`, { remedy });
}

/** A saved state file as the engine must get it back: UTF-8, with no byte-order mark. */
export function* readImportable(
  file: Buffer,
  maxDepth: number,
  previous?: ScannedState,
): Steps<ScannedState> {
  // Decoding would copy a large file twice, and put U+FFFD in place of any byte that is not UTF-8.
  const bytes = getBOMEncoding(file) ? Buffer.from(legacyHookDecode(file)) : file;
  const state = yield* scanInSteps(bytes, { maxDepth, previous });
  const remedy = state.kind === 'opaque' && REMEDIES[state.reason];
  if (remedy) throw notImportable(state.detail, remedy);
  if (isUtf8(bytes)) return state;
  throw notImportable(
    'It is not UTF-8, so some of its characters are uncertain; an editor may have saved it as Windows-1252.',
    'Save it as UTF-8, or download it again.',
  );
}
