import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { trailThrough, type EngineName } from '#local';
import { onLines } from '../../tap/lines.js';
import { ioTurn, within } from '../../tap/waits.js';
import type { EngineCommand, Place, Questions } from './engine-command.js';
import { engineProcessWith } from './engine-program.js';
import { interruptOnStop, POLL_MS } from './interrupt.js';
import { feedPipedInputs } from './piped-inputs.js';

export type { EngineName };

export interface EngineExit {
  /** As a shell reports it: 128 plus the signal, if one ended the engine. */
  readonly code: number;
  readonly killed: boolean;
}

/** A program that the engine started may keep its output open for ever. */
const OUTPUT_GRACE_MS = 2000;
const PROMPT = '  Enter a value: ';
/** With its colours. */
const MAX_PROMPT_LENGTH = 100;
/** OpenTofu ends its colours after its last line break. */
const COLOUR_RESET = '\x1b[0m';

export function chdirFlag({ chdir }: Place): string[] {
  return chdir === undefined ? [] : [`-chdir=${chdir}`];
}

function endGroup({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group was empty, or the engine had none of its own.
  }
}

function takeUnfinished({ stdin }: ChildProcess, { show, answer }: Questions, text: string): boolean {
  const isPrompt = text.length <= MAX_PROMPT_LENGTH && stripVTControlCharacters(text) === PROMPT;
  if (!isPrompt && text !== COLOUR_RESET) return false;
  // What was printed before the prompt must come out first.
  show(isPrompt && answer ? '' : text);
  if (isPrompt)
    void answer?.(text).then((line) => (line === undefined ? stdin?.end() : stdin?.write(`${line}\n`)));
  return true;
}

/** A wrapper may die of a signal while the engine behind it is still saving its work. */
async function ending(child: ChildProcess, marker: string | undefined): Promise<void> {
  await once(child, 'exit');
  while (marker && (await engineProcessWith(marker))) await sleep(POLL_MS);
}

/** A `terraform` or `tofu` program. */
export class Engine {
  constructor(
    private readonly program: string,
    readonly name: EngineName,
    readonly version: string,
    /** Whether the program only starts the engine. It may then change exit codes, hold output back and keep signals. */
    readonly isWrapped: boolean,
    readonly overriddenProviders: readonly string[],
  ) {}

  get product(): string {
    return this.name === 'tofu' ? 'OpenTofu' : 'Terraform';
  }

  isAtLeast(major: number, minor: number): boolean {
    const [ownMajor = 0, ownMinor = 0] = this.version.split('.').map(Number);
    return ownMajor > major || (ownMajor === major && ownMinor >= minor);
  }

  async run(command: EngineCommand): Promise<EngineExit> {
    const fed = await feedPipedInputs(command);
    try {
      return await this.runToItsEnd({ ...command, args: fed.args });
    } finally {
      fed.close();
    }
  }

  private async runToItsEnd(command: EngineCommand): Promise<EngineExit> {
    const { place, janitor, stop, questions } = command;
    const env = { ...command.env, ...trailThrough(this.program, command.env) };
    stop.throwIfAborted();
    const args = [...chdirFlag(place), ...command.args];
    const stdin = !questions ? 'ignore' : questions.answer ? 'pipe' : 'inherit';
    const child = janitor.start('engine', this.program, args, { cwd: place.cwd, env, stdin });
    // An engine that was interrupted no longer waits for its answer.
    child.stdin?.on('error', () => undefined);
    onLines(child.stdout, command.onOutput, questions && ((text) => takeUnfinished(child, questions, text)));
    onLines(child.stderr, command.onError, (text) => text === COLOUR_RESET);
    const closed = Promise.all([child.stdout, child.stderr].map((stream) => once(stream, 'close')));

    const marker = this.isWrapped ? args.find((word) => word.includes(janitor.directory)) : undefined;
    const release = interruptOnStop({ child, marker }, janitor, stop);
    await ending(child, marker).finally(release);
    const { exitCode: code, signalCode: signal } = child;

    // A killed engine leaves its provisioners, and any provider that it started itself.
    if (signal) endGroup(child);
    if (!(await within(closed, OUTPUT_GRACE_MS))) await ioTurn();
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    return {
      code: signal ? 128 + constants.signals[signal] : (code ?? 1),
      killed: signal !== null && !this.isWrapped,
    };
  }
}
