export * from './directories.js';
export * from './node-fetch.js';
export * from './package-files.js';
export * from './rules-file.js';
export * from './run-directories.js';
export * from './running-server.js';
export * from './secret-files.js';
export * from './tokens.js';
