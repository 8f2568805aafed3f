export {
  consumersOf,
  knownSecretsProjection,
  rememberProducer,
  rememberSecrets,
  remoteStateName,
} from './known-secrets.js';
export { readsFormat, type RawRead } from './raw-reads.js';
export { Reader, StateReader, type Opened } from './reader.js';
export { diffsThrough, diffThrough } from './redacted-diff.js';
export type { Redactor } from './redactor.js';
export { Redactors } from './redactors.js';
export { secretsAt, secretsOf } from './secret-set.js';
export { shownPath } from './shown-path.js';
export { inClear, reshaped, type Shown, type ShownValue } from './shown.js';
export { markedParts, type Subject } from './subject.js';
export { unlessDamaged } from './unless-damaged.js';
