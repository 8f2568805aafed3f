export * from './duration.js';
export * from './errors.js';
export * from './json.js';
export * from './sources.js';
export * from './suggest.js';
