export { SqlEngine, type RowSource } from './engine.js';
export {
  PARTS_AHEAD,
  VALUES_IN_CHUNK,
  type Finished,
  type Part,
  type PartContent,
  type RowBatch,
  type Statement,
  type TableShape,
} from './protocol.js';
