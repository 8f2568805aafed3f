export * from './duration.js';
export * from './errors.js';
export * from './json.js';
export * from './keyed-mutex.js';
export * from './sources.js';
export * from './steps.js';
export * from './suggest.js';
export * from './time.js';
