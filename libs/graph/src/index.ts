export * from './components.js';
export * from './draw.js';
export * from './edges.js';
export * from './expand.js';
export * from './reduce.js';
