import type { Program, RunOptions } from './process.js';
import { waitFor } from './wait.js';

const IN_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

export const [CTRL_C, CTRL_D, CTRL_BACKSLASH] = ['\x03', '\x04', '\x1c'];

/**
 * Runs a command with a pseudo-terminal as its controlling terminal, so that keys become signals as they do
 * for a user. `env` is the program `env`, with the directory and the variables. It needs python3.
 */
export function inTerminal(env: Program, words: string[], options: RunOptions = {}) {
  const command = env.spawn(['python3', '-c', IN_TERMINAL, ...words], { ...options, input: null });
  let answered = 0;
  /** Waits for the question in what has been printed since the last answer. */
  const type = async (question: RegExp, keys: string) => {
    await waitFor(`${question} at the terminal`, () => {
      const isAsked = question.test(command.output.slice(answered));
      if (!isAsked && command.child.exitCode !== null) throw new Error(`It ended:\n${command.output}`);
      return isAsked;
    });
    answered = command.output.length;
    command.child.stdin.write(keys);
  };
  return { command, type };
}
