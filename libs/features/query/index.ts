export { queryFeature } from './feature.js';
export { reactorsFor } from './run-query.js';
export { shownTexts } from './shown-texts.js';
export { sqlOf } from './sql-of.js';
export {
  contentOf,
  EVERYTHING,
  viewMaker,
  type Content,
  type ProposedChange,
  type StateView,
} from './state-view.js';
export { TableSource } from './table-source.js';
export { changedFields, storedFields } from './tables/changes.js';
