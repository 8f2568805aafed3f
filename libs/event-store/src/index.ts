export * from './chain.js';
export * from './chained-log.js';
export * from './open.js';
export * from './port.js';
export * from './scan.js';
export * from './verify.js';
