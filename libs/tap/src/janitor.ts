import { spawn } from 'node:child_process';
import type { ChildProcess, ChildProcessByStdio } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';

/** A socket's path may have 103 bytes on macOS, and ours add about 40 to the temporary directory. */
const MAX_TMPDIR_BYTES = 60;

/**
 * Each line of input lists the process groups that are running, as `engines:providers`. The input ends
 * when we do, however that happens. The engine then has ten seconds to save what it has.
 */
const SCRIPT = `
trap '' INT TERM HUP
while IFS=: read -r a b; do engines=$a; providers=$b; done
for id in $engines; do kill -s INT $id; done
for id in $providers; do kill -s KILL -- -$id; done
for id in $engines; do
  for second in 1 2 3 4 5 6 7 8 9 10; do kill -s 0 $id && sleep 1; done
  kill -s KILL -- -$id
done
rm -rf -- "$1"
`;

type Role = 'engine' | 'provider';

/** Owns a run's private directory and child processes, and removes them even if this process is killed. */
export class Janitor {
  /** Only its owner can enter it. It holds the sockets and the plan. */
  readonly directory: string;
  private readonly running: Readonly<Record<Role, Set<number>>> = { engine: new Set(), provider: new Set() };
  private readonly watcher: ChildProcessByStdio<Writable, null, null>;
  private readonly watcherEnded: Promise<unknown>;

  constructor() {
    const parent = Buffer.byteLength(tmpdir()) > MAX_TMPDIR_BYTES ? '/tmp' : tmpdir();
    this.directory = mkdtempSync(join(parent, 'tfledger-'));
    this.watcher = spawn('/bin/sh', ['-c', SCRIPT, 'tfledger-janitor', this.directory], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Without a shell there is no clean-up after a kill, which is no reason to refuse the run.
    this.watcherEnded = new Promise((resolve) => this.watcher.on('exit', resolve).on('error', resolve));
    this.watcher.stdin.on('error', () => undefined);
  }

  /** The child must lead a process group of its own. */
  watch(role: Role, child: ChildProcess): void {
    const { pid } = child;
    if (pid === undefined) return;
    this.running[role].add(pid);
    this.report();
    child.once('exit', () => {
      this.running[role].delete(pid);
      this.report();
    });
  }

  async close(): Promise<void> {
    this.watcher.stdin.end();
    await this.watcherEnded;
    rmSync(this.directory, { recursive: true, force: true });
  }

  private report(): void {
    const { engine, provider } = this.running;
    this.watcher.stdin.write(`${[...engine].join(' ')}:${[...provider].join(' ')}\n`);
  }
}
