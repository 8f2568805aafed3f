export { restoreLedger } from './restore.js';
export { startServer, type RunningServer, type ServerOptions } from './server.js';
