// Apart from `#rules`, because every command in a configuration's directory loads this much to find its state.
export * from './rule-error.js';
export * from './settings.js';
export * from './yaml-depth.js';
export * from './yaml-value.js';
