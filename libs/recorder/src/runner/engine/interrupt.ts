import { spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Janitor } from '../../tap/janitor.js';
import { changeTerminal, isInForeground } from '../../tap/terminal.js';
import { engineProcessWith } from './engine-program.js';

export interface RunningEngine {
  readonly child: ChildProcess;
  /** If the child is a wrapper: an argument by which the engine behind it can be found. */
  readonly marker: string | undefined;
}

export const POLL_MS = 50;

/** Shows whether a signal reached the whole process group: this shell is then dead, and otherwise answers. */
class SignalProbe {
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
  const signalProbe = janitor.sharesTerminal ? new SignalProbe() : undefined;
  let restoreKey: (() => void) | undefined;
  let hasEnded = false;
  const interrupt = async (): Promise<void> => {
    const { child, marker } = engine;
    if (signalProbe && isInForeground()) restoreKey = changeTerminal('intr', 'undef');
    const isSignalled = await signalProbe?.wasSignalled();
    // A wrapper may keep a signal, die of it or repeat it.
    let pid = marker && (await engineProcessWith(marker));
    if (pid) return void (isSignalled || process.kill(pid, 'SIGINT'));
    if (!isSignalled) child.kill('SIGINT');
    // It may yet start the engine.
    while (marker && !pid && !hasEnded) pid = await sleep(POLL_MS).then(() => engineProcessWith(marker));
    if (pid) process.kill(pid, 'SIGINT');
  };
  // The engine may end before the signal is sent.
  const onStop = (): void => void interrupt().catch(() => undefined);
  stop.addEventListener('abort', onStop);
  return () => {
    hasEnded = true;
    stop.removeEventListener('abort', onStop);
    signalProbe?.dismiss();
    restoreKey?.();
  };
}
