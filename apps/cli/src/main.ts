#!/usr/bin/env node
import { hasCode } from '#core';
import { removeAbandonedRunDirectories } from '#local';
import { closeEmbeddedServer } from './connection.js';
import { printError } from './output/terminal.js';
import { createProgram } from './program.js';

// A closed pipe, as after `| head`, is not a failure.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
  process.exit();
});

/** The engine takes -chdir before its command, so scripts have it there. */
function withChdirAfterCommand(words: string[]): string[] {
  const [first = '', ...rest] = words;
  if (!first.startsWith('-chdir=')) return words;
  const command = rest.slice(0, 2).join(' ');
  if (command === 'orphans remove' || rest[0] === 'migrate')
    return [...rest, ...(rest.includes('--') ? [] : ['--']), first];
  return rest.toSpliced(['drift check', 'doubts adopt'].includes(command) ? 2 : 1, 0, first);
}

const args = withChdirAfterCommand(process.argv.slice(2));

Promise.all([createProgram(args[0]), removeAbandonedRunDirectories()])
  .then(([program]) => program.parseAsync(args, { from: 'user' }))
  .finally(closeEmbeddedServer)
  .catch((error: unknown) => {
    printError(error);
    process.exitCode = 1;
  });
