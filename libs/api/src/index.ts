export * from './graph.js';
export * from './orphans.js';
export * from './recording.js';
export * from './run-records.js';
