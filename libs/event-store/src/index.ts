export * from './chain.js';
export * from './chained-log.js';
export * from './port.js';
