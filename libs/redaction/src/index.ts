export { allowanceOf, hiddenParts } from './explain.js';
export { type Fact, factsAt, factsOf, cloudIdFacts } from './finding/facts.js';
export { isShipped } from './finding/sensitive-attributes.js';
export { markedParts, type Subject } from './finding/subject.js';
export {
  consumersOf,
  learnedAttributes,
  producersOf,
  producersOfScope,
  SCHEMAS_STREAM,
  withConsumers,
  knownSecretsProjection,
  rememberProducer,
  remoteStateName,
  sensitiveAttributes,
  setAllowance,
  learnSensitiveAttribute,
  rememberFacts,
} from './known-secrets.js';
export { readsFormat, type RawRead } from './raw-reads.js';
export { Reader, StateReader, type Opened } from './reader.js';
export { diffsThrough, diffThrough } from './redacted-diff.js';
export type { Redactor } from './redactor.js';
export { Redactors } from './redactors.js';
export { shownPath } from './shown-path.js';
export { inClear, reshaped, type Shown, type ShownValue } from './shown.js';
export { unlessUnread } from './unless-unread.js';
