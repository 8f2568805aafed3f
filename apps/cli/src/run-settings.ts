import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setFlagsFromString } from 'node:v8';
import { LedgerError } from '#core';
import type { RunSettings, Terminal } from '#runner';
import { withLedger, type Connection } from './connection.js';
import { chdirIn, stateName, type CommonOptions, type StateOptions } from './options.js';
import { remark } from './output/terminal.js';

export interface RunOptions extends StateOptions {
  /** False with `--no-tap`. */
  readonly tap?: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The engine's output passes as it is, colours included. */
const terminal: Terminal = {
  out: (text) => void process.stdout.write(text),
  err: (text) => void process.stderr.write(text),
  async ask(question, signal) {
    process.stdout.write(question);
    const lines = createInterface({ input: process.stdin, signal });
    try {
      for await (const line of lines) return line;
      return undefined;
    } finally {
      lines.close();
    }
  },
};

/** Turns the first request to stop into a graceful one. CI runners repeat theirs, so later ones do no more. */
function stopOnSignals(): AbortSignal {
  const stopping = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (!stopping.signal.aborted) stopping.abort();
      else
        remark(
          'tfledger: Still waiting for changes in flight. To abandon them press Ctrl-\\, then run "tfledger recover".',
        );
    });
  }
  return stopping.signal;
}

/** A closed pipe or terminal must not end a run that is changing things. */
function surviveClosedOutput(): void {
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => undefined);
}

export function workingDirectory(path: string): string {
  const directory = resolve(path);
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return directory;
  throw new LedgerError('invalid', 'bad_arguments', `${directory} is not a directory.`);
}

/** From here on, a signal stops the run and no longer ends the process. */
export function runSettings(
  connection: Connection,
  options: RunOptions,
  state: string,
  directory: string,
): RunSettings {
  surviveClosedOutput();
  // A run is too short for inlining to pay back its compile time, which comes out of the engine's cores.
  setFlagsFromString('--no-turbo-inlining');
  return {
    ledger: { ...connection, state },
    directory,
    env: process.env,
    tapped: options.tap !== false,
    yes: options.yes,
    terminal,
    stop: stopOnSignals(),
    clock: () => new Date(),
  };
}

/** Leaves standard output to the command's own report. */
export function onStandardError(settings: RunSettings): RunSettings {
  return { ...settings, terminal: { ...terminal, out: (text) => terminal.err(text) } };
}

/** Connects to the ledger, and gives `use` all that the runner needs to work in the directory that `words` name. */
export async function withRunSettings<Result>(
  options: RunOptions,
  words: readonly string[],
  use: (settings: RunSettings, connection: Connection) => Promise<Result>,
): Promise<Result> {
  const directory = workingDirectory((await chdirIn(words)) ?? '.');
  const state = stateName(options);
  return withLedger(options, (connection) =>
    use(runSettings(connection, options, state, directory), connection),
  );
}

/** The words for the engine: those given, without `-chdir`, and the flags that stand for our own options. */
export async function engineWords(given: readonly string[], { json, yes }: CommonOptions): Promise<string[]> {
  const args = (await import('#runner')).EngineArguments.parse(given).without('chdir');
  return [
    ...args.words(),
    ...(json ? ['-json'] : []),
    ...(yes ? ['-auto-approve'] : []),
    '--',
    ...args.operands,
  ];
}
