export {
  handleCommand,
  handleQuery,
  type CommandContext,
  type Feature,
  type Handler,
  type QueryOptions,
} from './handlers.js';
export {
  cursorNumber,
  cursorNumbers,
  mapPage,
  mapPageInTurn,
  pageOf,
  pageOfList,
  pinned,
  type Paging,
} from './paging.js';
export { authorize, Pipeline, type HeavyQueries, type Invocation } from './pipeline.js';
