export type { Credit, CreditOf } from './credit.js';
export { historyFeature } from './feature.js';
export { fieldChanges } from './field-changes.js';
export { hasHadModule, historiesOf, historyAt, lastRevisionAt } from './object-histories.js';
export { objectsAt, readObjects, type LocatedObject } from './objects-at.js';
export { placementOf, readRevision, type Revision } from './revision.js';
export {
  countCurrentObjects,
  currentObjects,
  type CurrentObject,
  lastStoredRevision,
  latestRevision,
  positionsThatChanged,
  readRevisionPair,
  revisionInVersion,
  revisionsOfObject,
  revisionsOfState,
  revisionsOfVersion,
  revisionWithId,
  versionsWhere,
  type RevisionPair,
  revisionUpTo,
} from './revisions.js';
export { shownAttributes } from './resources.js';
export { timeAcrossStates, UNREADABLE } from './scope-versions.js';
export { mayHaveHeld, valueHash } from './value-index.js';
