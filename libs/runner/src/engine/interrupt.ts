import { spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { changeTerminal, isInForeground } from '#tap';
import type { Janitor } from '#tap';

export interface RunningEngine {
  readonly child: ChildProcess;
  readonly args: readonly string[];
  readonly isWrapped: boolean;
}

/** Far more than any chain of version managers has. */
const MAX_PROCESSES = 1000;

/** Empty where there is no /proc, or the process has ended. */
function fromProc(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function childrenOf(pid: string): string[] {
  return fromProc(() => readdirSync(`/proc/${pid}/task`)).flatMap((thread) =>
    fromProc(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? []),
  );
}

/** A wrapper may keep a signal, die of it or repeat it. The engine is the last process to be given our arguments. */
function enginePid({ child, args, isWrapped }: RunningEngine): number {
  const family = [String(child.pid)];
  for (const pid of isWrapped ? family : [])
    if (family.length < MAX_PROCESSES) family.push(...childrenOf(pid));
  const hasOurArguments = (pid: string): boolean => {
    const given = new Set(fromProc(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')));
    return args.every((word) => given.has(word));
  };
  return Number(family.findLast(hasOurArguments) ?? child.pid);
}

/** A process beside the engine, which dies of the signals that reach their whole group and echoes until then. */
class Bystander {
  private readonly child = spawn('/bin/sh', ['-c', 'trap "" HUP; read -r line && echo'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  private readonly survived = new Promise<boolean>((resolve) => {
    this.child.stdin.on('error', () => undefined);
    this.child.stdout.once('data', () => resolve(true));
    this.child.once('close', (_code, signal) => resolve(signal === null)).once('error', () => resolve(true));
  });

  async wasSignalled(): Promise<boolean> {
    this.child.stdin.end('\n');
    return !(await this.survived);
  }

  dismiss(): void {
    this.child.stdin.destroy();
  }
}

/**
 * Sees that the engine is interrupted exactly once when `stop` aborts. At a terminal Ctrl-C has reached it
 * already, and the key is then switched off. Call the result when the engine has ended.
 */
export function interruptOnStop(engine: RunningEngine, janitor: Janitor, stop: AbortSignal): () => void {
  const bystander = janitor.sharesTerminal ? new Bystander() : undefined;
  let restoreKey: (() => void) | undefined;
  const interrupt = async (): Promise<void> => {
    if (bystander && isInForeground()) restoreKey = changeTerminal('intr', 'undef');
    if (await bystander?.wasSignalled()) return;
    if (engine.child.exitCode === null && engine.child.signalCode === null)
      process.kill(enginePid(engine), 'SIGINT');
  };
  // The engine may end before the signal is sent.
  const onStop = (): void => void interrupt().catch(() => undefined);
  stop.addEventListener('abort', onStop);
  return () => {
    stop.removeEventListener('abort', onStop);
    bystander?.dismiss();
    restoreKey?.();
  };
}
