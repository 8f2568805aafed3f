#!/usr/bin/env node
// tfledger-engine. Most calls only pass through, so whatever else is needed is loaded on demand.
import { engineTrail } from '#local';
import { mayBeHosted } from './stand-in/backend-hint.js';
import { chooseEngine } from './stand-in/choose-engine.js';
import { endAs, handOn, type Ending } from './stand-in/hand-on.js';
import { isRecorded, readInvocation, usesBackend } from './stand-in/invocation.js';

async function standIn(calledAs: string, words: readonly string[]): Promise<Ending> {
  const { env } = process;
  const invocation = readInvocation(words);
  const directory = invocation.chdir ?? '.';
  const program = await chooseEngine(calledAs, directory, env);
  // A wrapper that calls us back, or a provisioner, is part of a command that is being dealt with already.
  if (engineTrail(env).length > 0) return handOn(program, words, env);
  if (isRecorded(invocation))
    return (await import('./stand-in/record.js')).record(invocation, { calledAs, program });
  if (!usesBackend(invocation) || !mayBeHosted(directory, env)) return handOn(program, words, env);
  const { withBackendVariables } = await import('./stand-in/backend-variables.js');
  return withBackendVariables(invocation, (variables) => handOn(program, words, variables));
}

const [, calledAs = '', ...words] = process.argv;

standIn(calledAs, words).then(endAs, async (error: unknown) => {
  (await import('./output/terminal.js')).printError(error);
  process.exitCode = 1;
});
