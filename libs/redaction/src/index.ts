export { allowanceOf, hiddenParts } from './explain.js';
export { type Fact, factsAt, factsOf, cloudIdFacts } from './finding/facts.js';
export { isShipped } from './finding/sensitive-attributes.js';
export { markedParts, type Subject } from './finding/subject.js';
export {
  learnedAttributes,
  SCHEMAS_STREAM,
  knownSecretsProjection,
  sensitiveAttributes,
  setAllowance,
  learnSensitiveAttribute,
  rememberFacts,
} from './known-secrets.js';
export {
  aliasOfLocation,
  consumersOf,
  locationIn,
  producersOf,
  producersOfScope,
  rememberProducer,
  rememberSource,
  sourcesOfRemoteState,
  sourcesOfStates,
  statesOfSource,
  withConsumers,
} from './producers.js';
export { readsFormat, type RawRead } from './raw-reads.js';
export { Reader, StateReader, type Opened } from './reader.js';
export { diffsThrough, diffThrough } from './redacted-diff.js';
export { redactionStamps } from './redaction-stamps.js';
export type { Redactor } from './redactor.js';
export { Redactors } from './redactors.js';
export { shownPath } from './shown-path.js';
export { inClear, reshaped, type Shown, type ShownValue } from './shown.js';
export { unlessUnread } from './unless-unread.js';
