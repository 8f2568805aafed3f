import { LedgerError } from '#core';
import { scanState, type ScannedState } from '#terraform';

/** The most that any server can be set to take. */
const MAX_DEPTH = 1000;

/** Every engine writes these fields first. */
const EARLY_FIELD = /"(lineage|serial|encrypted_data)"\s*:/;

export function notAState(detail: string): LedgerError {
  return new LedgerError('invalid', 'not_importable', `Not a state. ${detail}`);
}

export function beginsLikeState(start: Buffer): boolean {
  const text = start.toString().trimStart();
  return text.startsWith('{') && EARLY_FIELD.test(text);
}

export const scan = (bytes: Buffer): ScannedState => scanState(bytes, { maxDepth: MAX_DEPTH });

/** Stricter than an import, where the user has said that the file is a state: much other JSON has a "version". */
export function requireState(bytes: Buffer): ScannedState {
  const state = scan(bytes);
  if (state.kind === 'opaque' && !['encrypted', 'unsupported-version'].includes(state.reason))
    throw notAState(state.detail);
  if (state.serial === undefined) throw notAState('It has no serial.');
  return state;
}
