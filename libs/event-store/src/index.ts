export * from './backup/backup.js';
export * from './backup/restore.js';
export * from './chain.js';
export * from './chained-log.js';
export { formatCheckpoint, parseCheckpoint, type Checkpoint } from './checkpoint.js';
export * from './open.js';
export * from './port.js';
export * from './scan.js';
export * from './verify.js';
