import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Socket } from 'node:net';
import { LedgerError } from '#core';
import { packageFile } from '#local';
import { tooLarge, tooSlow } from './limit-errors.js';
import { OUT_OF_MEMORY, type FromProcess, type Setup } from './protocol.js';

const NEWLINE = 0x0a;
const MAX_COMPLAINT_LENGTH = 2000;

/** The server's side of one process. Only a process can be stopped in the middle of a statement. */
export class SqlProcess {
  /** Why it has ended, once it has. */
  ending: LedgerError | undefined;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly chunks: Buffer[] = [];
  private complaint = '';
  private awaited: { resolve(message: FromProcess): void; reject(error: Error): void } | undefined;

  constructor(private readonly setup: Setup) {
    // The server's environment may hold the master key.
    const child = spawn(process.execPath, [packageFile('dist/bundle/sql-process.js')], {
      env: {},
      detached: true,
    });
    this.child = child;
    child.stdout.on('data', (chunk: Buffer) => this.take(chunk));
    child.stderr.on('data', (chunk: Buffer) => {
      this.complaint = (this.complaint + chunk.toString()).slice(0, MAX_COMPLAINT_LENGTH);
    });
    // Its end is reported below.
    child.stdin.on('error', () => undefined);
    child.on('error', (cause) => this.end(this.failed(cause)));
    child.on('close', () =>
      this.end(
        this.complaint.includes(OUT_OF_MEMORY) ? tooLarge(setup) : this.failed(new Error(this.complaint)),
      ),
    );
    // An idle one must not keep a command alive. A turn's timer does so while it works.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  /** Says something, and waits for what the process needs next. */
  turn(message: unknown, limitMs: number): Promise<FromProcess> {
    const timer = setTimeout(() => this.end(tooSlow(this.setup)), Math.max(0, limitMs));
    return new Promise<FromProcess>((resolve, reject) => {
      if (this.ending) return reject(this.ending);
      this.awaited = { resolve, reject };
      this.child.stdin.write(`${JSON.stringify(message)}\n`);
    }).finally(() => clearTimeout(timer));
  }

  end(why: LedgerError = this.failed(undefined)): void {
    this.ending ??= why;
    this.child.kill('SIGKILL');
    this.awaited?.reject(this.ending);
  }

  private take(chunk: Buffer): void {
    this.chunks.push(chunk);
    if (chunk.at(-1) === NEWLINE)
      this.awaited?.resolve(JSON.parse(Buffer.concat(this.chunks.splice(0)).toString()) as FromProcess);
  }

  private failed(cause: unknown): LedgerError {
    return new LedgerError('unavailable', 'query_failed', 'The process that runs SQL ended unexpectedly.', {
      remedy: "Try again. If it happens again, see whether the server's machine is out of memory.",
      cause,
    });
  }
}
