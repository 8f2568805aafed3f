import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { LedgerError } from '#core';
import type { Place, RunSettings, Terminal, UnlocatedSettings } from '#recorder';
import { withLedger, type Connection } from './connection.js';
import { chdirIn, type CommonOptions, type StateOptions } from './options.js';
import { remark } from './output/terminal.js';
import { readLine } from './read-line.js';

export interface RunOptions extends StateOptions {
  /** False with `--no-tap`. */
  readonly tap?: boolean;
  /** False with `--no-read-back`. */
  readonly readBack?: boolean;
  readonly override?: string;
  readonly quick?: boolean;
  /** In milliseconds. */
  readonly maxAge?: number;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const PATIENCE_MS = 2000;

/** The engine's output passes as it is, colours included. */
const terminal: Terminal = {
  out: (text) => void process.stdout.write(text),
  err: (text) => void process.stderr.write(text),
  async ask(question, signal, options) {
    const isHidden = options?.hidden && process.stdin.isTTY;
    const restoreEcho = isHidden ? (await import('#recorder')).changeTerminal('-echo') : undefined;
    process.stdout.write(question);
    const line = await readLine(signal).finally(restoreEcho);
    if (isHidden) process.stdout.write('\n');
    return line;
  },
};

/**
 * Turns the first request to stop into a graceful one. CI runners repeat their signal, so later ones only
 * print a hint. At a terminal Ctrl-C is then switched off.
 */
function stopOnSignals(): AbortSignal {
  const stopping = new AbortController();
  const explain = (): void =>
    remark(
      'tfledger: Still waiting for changes in flight. To abandon them press Ctrl-\\, then run "tfledger recover".',
    );
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (stopping.signal.aborted) return explain();
      if (process.stdin.isTTY) setTimeout(explain, PATIENCE_MS).unref();
      stopping.abort();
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
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(path);
  throw new LedgerError('invalid', 'bad_arguments', `${resolve(path)} is not a directory.`);
}

/** Where the engine starts, so that every path means what it would without us. */
export function placeOf(chdir: string | undefined): Place {
  workingDirectory(chdir ?? '.');
  return { cwd: process.cwd(), chdir };
}

/** One for the process, however many runs a command makes. */
let stop: AbortSignal | undefined;

/** From here on, a signal stops the run and no longer ends the process. */
export function runSettings(connection: Connection, options: RunOptions, place: Place): UnlocatedSettings {
  surviveClosedOutput();
  // A run is too short for inlining to pay back its compile time. That, like collecting on several threads, comes out of the engine's cores.
  for (const flag of ['--no-turbo-inlining', '--no-parallel-scavenge']) setFlagsFromString(flag);
  return {
    ledger: connection,
    name: options.state,
    directory: workingDirectory(place.chdir ?? place.cwd),
    place,
    env: process.env,
    tapped: options.tap !== false,
    readsBack: options.readBack,
    quick: options.quick,
    maxAgeMs: options.maxAge,
    yes: options.yes,
    override: options.override,
    terminal,
    stop: (stop ??= stopOnSignals()),
    clock: () => new Date(),
  };
}

/** Leaves standard output to the command's own report. */
export function onStandardError<Settings extends UnlocatedSettings>(settings: Settings): Settings {
  return { ...settings, terminal: { ...terminal, out: (text) => terminal.err(text) } };
}

/** Connects to the ledger, and gives `use` all that the runner needs to work in the directory that `words` name. */
export async function withUnlocatedSettings<Result>(
  options: RunOptions,
  words: readonly string[],
  use: (settings: UnlocatedSettings, connection: Connection) => Promise<Result>,
): Promise<Result> {
  const place = placeOf(await chdirIn(words));
  return withLedger(options, (connection) => use(runSettings(connection, options, place), connection));
}

/** The same, with the directory's state. */
export function withRunSettings<Result>(
  options: RunOptions,
  words: readonly string[],
  use: (settings: RunSettings, connection: Connection) => Promise<Result>,
): Promise<Result> {
  return withUnlocatedSettings(options, words, async (settings, connection) => {
    const { EngineArguments, locate } = await import('#recorder');
    return use(await locate(settings, EngineArguments.forCommand('plan', words, settings.env)), connection);
  });
}

/** The words for the engine: those given, without `-chdir`, and the flags that stand for our own options. */
export async function engineWords(given: readonly string[], { json, yes }: CommonOptions): Promise<string[]> {
  const args = (await import('#recorder')).EngineArguments.parse(given).without('chdir');
  return [
    ...args.words(),
    ...(json ? ['-json'] : []),
    ...(yes ? ['-auto-approve'] : []),
    '--',
    ...args.operands,
  ];
}
