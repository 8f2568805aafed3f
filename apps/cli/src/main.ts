#!/usr/bin/env node
import { hasCode } from '#core';
import { printError } from './output/terminal.js';
import { createProgram } from './program.js';

// A closed pipe, as after `| head`, is not a failure.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

// The engine takes -chdir before its command, so scripts have it there.
const [first = '', second, ...rest] = process.argv.slice(2);
const args = second && first.startsWith('-chdir=') ? [second, first, ...rest] : process.argv.slice(2);

createProgram(args[0])
  .then((program) => program.parseAsync(args, { from: 'user' }))
  .catch((error: unknown) => {
    printError(error);
    process.exitCode = 1;
  });
