export { handleCommand, handleQuery, type Feature, type Handler } from './handlers.js';
export { cursorNumber, mapPage, mapPageInTurn, pageOf, pageOfList, pinned, type Paging } from './paging.js';
export { authorize, Pipeline, type Invocation } from './pipeline.js';
