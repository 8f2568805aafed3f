export * from './marks.js';
export * from './messages.js';
export * from './methods.js';
export * from './protobuf.js';
export * from './schema.js';
export * from './value-codec.js';
export {
  Typed,
  Unknown,
  childType,
  isPluginObject,
  leavesOf,
  mapChildren,
  toPlainJson,
  toStateJson,
  untyped,
  valueAt,
  withValueAt,
} from './value.js';
export type { PluginObject, PluginValue, ValuePath, ValueType } from './value.js';
