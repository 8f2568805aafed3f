import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { LedgerError, messageOf } from '#core';
import { inheritedDescriptors, trailThrough, type Environment } from '#local';

/** An exit code, or the signal that ended the engine. */
export type Ending = number | NodeJS.Signals;

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Answers each empty line. If its input ends unannounced, we were killed, and the engine must go as it would have. */
const WITNESS = `
trap 'exit' INT TERM HUP QUIT
while read -r line; do [ "$line" ] && exit; echo; done
kill -s KILL "$1"
`;

/**
 * A shell in our process group. A signal to the whole group, such as Ctrl-C, ends it, and has then reached the engine
 * too. One that it survives was for us alone.
 */
class Witness {
  private readonly shell;
  private readonly ended: Promise<false>;

  constructor(engine: number) {
    this.shell = spawn('/bin/sh', ['-c', WITNESS, 'tfledger-witness', String(engine)], {
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.shell.stdin.on('error', () => undefined);
    this.ended = new Promise((resolve) =>
      this.shell.on('error', () => undefined).once('close', () => resolve(false)),
    );
  }

  /** Without a shell, every signal counts as ours alone. */
  async hasSurvived(): Promise<boolean> {
    if (this.shell.pid === undefined) return true;
    this.shell.stdin.write('\n');
    return Promise.race([once(this.shell.stdout, 'data').then(() => true), this.ended]);
  }

  dismiss(): void {
    this.shell.stdin.end('done\n');
  }
}

/** Runs the engine on our own standard streams and in our process group, as if it had been started in our place. */
export async function handOn(program: string, words: readonly string[], env: Environment): Promise<Ending> {
  let [relaying, isRunning] = [Promise.resolve(), true];
  const relay = async (signal: NodeJS.Signals): Promise<void> => {
    if (!isRunning || engine.pid === undefined) return;
    if (await witness?.hasSurvived()) engine.kill(signal);
    else if (isRunning) witness = new Witness(engine.pid);
  };
  const onSignal = (signal: NodeJS.Signals): void => void (relaying = relaying.then(() => relay(signal)));
  for (const signal of PASSED_ON) process.on(signal, onSignal);

  const engine = spawn(program, words, {
    env: { ...env, ...trailThrough(program, env) },
    stdio: ['inherit', 'inherit', 'inherit', ...inheritedDescriptors()],
  });
  let witness = engine.pid === undefined ? undefined : new Witness(engine.pid);
  try {
    await once(engine, 'exit');
    return engine.signalCode ?? engine.exitCode ?? 1;
  } catch (error) {
    throw new LedgerError('invalid', 'bad_engine', `${program} cannot be run: ${messageOf(error)}`, {
      remedy: 'Set TFLEDGER_ENGINE to the path of Terraform or OpenTofu.',
    });
  } finally {
    isRunning = false;
    witness?.dismiss();
    for (const signal of PASSED_ON) process.off(signal, onSignal);
  }
}

/** Node ignores some signals, and for those exits with the code that a shell would report. */
export function endAs(ending: Ending): void {
  if (typeof ending === 'number') return void (process.exitCode = ending);
  process.exitCode = 128 + constants.signals[ending];
  if (ending !== 'SIGUSR1') process.kill(process.pid, ending);
}
