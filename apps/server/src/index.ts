export { restoreLedger } from './admin/restore.js';
export { startServer, type RunningServer, type ServerOptions } from './server.js';
