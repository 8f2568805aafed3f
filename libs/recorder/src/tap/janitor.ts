import { spawn } from 'node:child_process';
import type { ChildProcessByStdio, SpawnOptions } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { createRunDirectory, inheritedDescriptors, type Environment } from '#local';
import { outputPipes } from './output-pipes.js';
import { hasTerminal } from './terminal.js';

/**
 * Each line of input lists the processes that are running, as `engines:providers`. The input ends
 * when we do, however that happens. The engine then has ten seconds to save what it has.
 */
const SCRIPT = `
trap '' INT TERM HUP
while IFS=: read -r a b; do engines=$a; providers=$b; done
for id in $engines; do kill -s INT $id; done
for id in $providers; do kill -s KILL -- -$id || kill -s KILL $id; done
for id in $engines; do
  for second in 1 2 3 4 5 6 7 8 9 10; do kill -s 0 $id && sleep 1; done
  kill -s KILL -- -$id || kill -s KILL $id
done
rm -rf -- "$1"
`;

/** A terminal that closes must stop a run as Ctrl-C does, and not kill it. */
const IGNORING_HANG_UP = ['-c', 'trap "" HUP; exec "$@"', 'tfledger'];
/** Some shells drop a variable with any other name, such as TF_VAR_my-name. */
const SHELL_VARIABLE = /^[A-Za-z_]\w*$/;

type Role = 'engine' | 'provider';

export interface ChildSettings {
  readonly cwd: string;
  readonly env: Environment;
  readonly stdin: 'inherit' | 'pipe' | 'ignore';
}

export type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

/** Owns a run's private directory and child processes, and removes them even if this process is killed. */
export class Janitor {
  /**
   * At a terminal the children stay in our process group, the only one that may read from it, and so get
   * its Ctrl-C themselves. Anywhere else each leads a group of its own, which no signal reaches but ours.
   */
  readonly sharesTerminal = hasTerminal();
  private readonly runDirectory = createRunDirectory();
  private readonly running: Readonly<Record<Role, Set<number>>> = { engine: new Set(), provider: new Set() };
  private readonly watcher: ChildProcessByStdio<Writable, null, null>;
  private readonly watcherEnded: Promise<unknown>;

  constructor() {
    this.watcher = spawn('/bin/sh', ['-c', SCRIPT, 'tfledger-janitor', this.directory], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Without a shell there is no clean-up after a kill, which is no reason to refuse the run.
    this.watcherEnded = new Promise((resolve) => this.watcher.on('exit', resolve).on('error', resolve));
    this.watcher.stdin.on('error', () => undefined);
  }

  get directory(): string {
    return this.runDirectory.path;
  }

  start(role: Role, program: string, args: readonly string[], { stdin, ...settings }: ChildSettings): Child {
    const pipes = role === 'engine' && process.platform === 'linux' ? outputPipes(this.directory) : undefined;
    const options: SpawnOptions = {
      ...settings,
      detached: !this.sharesTerminal,
      stdio: [stdin, ...(pipes?.descriptors ?? (['pipe', 'pipe'] as const)), ...inheritedDescriptors()],
    };
    const child =
      this.sharesTerminal && Object.keys(settings.env).every((name) => SHELL_VARIABLE.test(name))
        ? spawn('/bin/sh', [...IGNORING_HANG_UP, program, ...args], options)
        : spawn(program, args, options);
    const { pid } = child;
    if (pid !== undefined) {
      this.running[role].add(pid);
      this.report();
      child.once('exit', () => {
        this.running[role].delete(pid);
        this.report();
      });
    }
    const [stdout, stderr] = pipes?.handOver() ?? [child.stdout, child.stderr];
    return Object.assign(child, { stdout, stderr }) as Child;
  }

  async close(): Promise<void> {
    this.watcher.stdin.end();
    await this.watcherEnded;
    this.runDirectory.remove();
  }

  private report(): void {
    const { engine, provider } = this.running;
    this.watcher.stdin.write(`${[...engine].join(' ')}:${[...provider].join(' ')}\n`);
  }
}
