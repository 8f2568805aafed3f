#!/usr/bin/env node
import { hasCode } from '#core';
import { printError } from './output/terminal.js';
import { createProgram } from './program.js';

// A closed pipe, as after `| head`, is not a failure.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    printError(error);
    process.exitCode = 1;
  });
