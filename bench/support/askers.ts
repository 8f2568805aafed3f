// The four ways to ask a question. Each is timed from outside, until its whole answer has arrived.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LedgerClient } from '#client';
import type { QueryRow } from '#contract';
import { type Ledger, Program, requireTool, tempDir } from '../../test/support/index.js';
import { MB } from './benchmark.js';
import type { Question } from './questions.js';

export interface Answer {
  ms: number;
  /** A line for each row, sorted. */
  rows: string;
}

export type Asker = (question: Question) => Promise<Answer>;

async function timed<Result>(
  ask: () => Promise<Result>,
  linesOf: (result: Result) => string[],
): Promise<Answer> {
  const start = performance.now();
  const result = await ask();
  const ms = performance.now() - start;
  return { ms, rows: linesOf(result).sort().join('\n') };
}

const linesOfRows = (rows: readonly QueryRow[]): string[] =>
  rows.map(({ state, address }) => `${state},${address}`);
const linesOfOutput = ({ stdout }: { stdout: string }): string[] => stdout.split(/\r?\n/).filter(Boolean);

export function askersOf(ledger: Ledger): Record<'command' | 'api', Asker> {
  const client = new LedgerClient({ url: ledger.url, token: ledger.token });
  return {
    command: ({ tfledger: sql }) =>
      timed(
        () => ledger.cli.run(['query', sql, '--json']),
        ({ stdout }) => linesOfRows(JSON.parse(stdout) as QueryRow[]),
      ),
    api: ({ tfledger: sql }) =>
      timed(
        () => client.query.run({ sql }),
        ({ rows }) => linesOfRows(rows),
      ),
  };
}

/** The newest version of each state, on a local disk and in its cache: the peers download and decrypt nothing. */
export class CurrentFiles {
  private readonly cwd = tempDir('current');
  private readonly names = new Set<string>();

  readonly jq: Asker = ({ jq }) =>
    timed(() => this.program('jq').run(['-r', jq, ...this.names]), linesOfOutput);

  readonly duckdb: Asker = ({ duckdb }) =>
    timed(
      () => this.program('duckdb').run(['-list', '-separator', ',', '-noheader', '-c', duckdb]),
      linesOfOutput,
    );

  put(state: string, content: Buffer): void {
    const name = `${state}.tfstate`;
    mkdirSync(dirname(join(this.cwd, name)), { recursive: true });
    writeFileSync(join(this.cwd, name), content);
    this.names.add(name);
  }

  /** A shell that DuckDB starts reports on its parent. */
  async duckdbPeakMegabytes(questions: Question[]): Promise<number> {
    const commands = [...questions.map(({ duckdb }) => duckdb), '.shell grep VmHWM /proc/$PPID/status'];
    const { stdout } = await this.program('duckdb').run([
      '-csv',
      ...commands.flatMap((command) => ['-c', command]),
    ]);
    return (Number(/VmHWM:\s*(\d+) kB/.exec(stdout)![1]) * 1024) / MB;
  }

  private program(name: string): Program {
    return new Program([requireTool(name)], { cwd: this.cwd, env: { HOME: this.cwd } });
  }
}
