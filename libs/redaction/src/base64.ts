import { gunzipSync } from 'node:zlib';
import type { Range } from './secret-set.js';

const BASE64_RUN = /[\w+/-][\w+/\r\n-]{4,}[\w+/-]={0,2}/g;
const GZIP_IN_BASE64 = 'H4sI';
const MAX_UNZIPPED_BYTES = 16 * 1024 * 1024;

/** Judges decoded text. `aligned` says that it is the whole run, not a guess at where the base64 begins. */
type HoldsSecret = (decoded: string, aligned: boolean) => boolean;

function zippedHoldsSecret(base64: string, holdsSecret: HoldsSecret): boolean {
  try {
    const unzipped = gunzipSync(Buffer.from(base64, 'base64'), { maxOutputLength: MAX_UNZIPPED_BYTES });
    return holdsSecret(unzipped.toString(), true);
  } catch {
    // What cannot be inspected is not shown.
    return true;
  }
}

function runHoldsSecret(run: string, holdsSecret: HoldsSecret): boolean {
  const base64 = run.replace(/[\r\n]/g, '');
  if (base64.startsWith(GZIP_IN_BASE64)) return zippedHoldsSecret(base64, holdsSecret);
  return [0, 1, 2, 3].some((skipped) =>
    holdsSecret(Buffer.from(base64.slice(skipped), 'base64').toString(), skipped === 0),
  );
}

/** The runs of base64 in a text that decode to something secret. */
export function encodedSecretRanges(text: string, holdsSecret: HoldsSecret): Range[] {
  return [...text.matchAll(BASE64_RUN)]
    .filter(([run]) => runHoldsSecret(run, holdsSecret))
    .map(({ 0: run, index }): Range => [index, index + run.length]);
}
