import type { LedgerError } from '#core';
import { rowTooLarge, tooLong, tooManyRows, wasAbandoned } from './limit-errors.js';
import { mistake, type Vocabulary } from './mistakes.js';
import { ProcessPool } from './pool.js';
import {
  STOP,
  type Finished,
  type FromProcess,
  type Part,
  type PartContent,
  type RowBatch,
  type Setup,
  type SqlFailure,
  type Statement,
} from './protocol.js';

const MAX_MINUTES = 10;
const STOP_MS = 5000;

/** A process that has kept more of its memory than this is not used again. */
const MAX_KEPT_SHARE = 0.75;

/** Gives lists as deflated JSON, or undefined for what it cannot read. */
export interface RowSource {
  parts(tables: readonly string[]): Promise<Part[]>;
  rows(part: Part): Promise<PartContent<Buffer> | undefined>;
  /** What a view's `stored_value(table, state, group, index, address)` gives, for one chunk of the indexes. */
  values(part: Part, group: string, chunk: number): Promise<Buffer | undefined>;
}

export interface EngineSettings extends Setup {
  readonly vocabulary: Vocabulary;
  readonly concurrency: number;
  /** How long a statement waits for its turn. */
  readonly maxWaitMs: number;
}

/** Answers a process's questions. It reads the next parts while the process loads this one. */
function answering(source: RowSource): (question: FromProcess) => Promise<unknown> {
  const ahead: ReturnType<RowSource['rows']>[] = [];
  return async (question) => {
    if (question.needs === 'parts') return source.parts(question.tables);
    if (question.needs === 'values')
      return (await source.values(question.part, question.group, question.chunk))?.toString('base64') ?? null;
    if (question.needs !== 'rows') return null;
    for (const part of [question.part, ...question.next].slice(ahead.length)) {
      ahead.push(source.rows(part));
      // If it is never awaited, the statement has already failed.
      ahead.at(-1)?.catch(() => undefined);
    }
    const content = await ahead.shift();
    const values = content?.values.map(([group, chunk, list]) => [group, chunk, list.toString('base64')]);
    return content ? { rows: content.rows.toString('base64'), values } : null;
  };
}

/** Runs read-only statements in other processes, on rows that a source gives them when they ask. */
export class SqlEngine {
  private readonly pool: ProcessPool;

  constructor(private readonly settings: EngineSettings) {
    const { tables, seconds, memoryMb, rows, concurrency, maxWaitMs } = settings;
    this.pool = new ProcessPool({ tables, seconds, memoryMb, rows }, concurrency, maxWaitMs);
  }

  /** There is at least one batch. The statement keeps its process until the iteration is ended. */
  async *run(
    statement: Statement,
    source: RowSource,
    abandoned?: AbortSignal,
  ): AsyncGenerator<RowBatch, Finished | undefined> {
    const { process, release } = await this.pool.lease();
    const [answer, deadline] = [answering(source), performance.now() + MAX_MINUTES * 60_000];
    let leftMs = this.settings.seconds * 1000;
    let question: FromProcess | undefined = { needs: 'statement', rss: 0 };
    const abandon = (): void => process.end(wasAbandoned());
    abandoned?.addEventListener('abort', abandon);
    try {
      if (abandoned?.aborted) throw wasAbandoned();
      for (let said: unknown = statement; ; said = await answer(question)) {
        const [start, isLoading] = [performance.now(), question?.needs === 'rows'];
        if (start > deadline) throw tooLong(MAX_MINUTES);
        question = await process.turn(said, leftMs);
        if (!isLoading) leftMs -= performance.now() - start;
        if (question.needs === 'taking') yield question.batch;
        if (question.needs !== 'statement') continue;
        if (question.failure) throw this.errorOf(question.failure, statement);
        return question.finished;
      }
    } finally {
      abandoned?.removeEventListener('abort', abandon);
      if (question?.needs !== 'statement')
        question = await process.turn(STOP, STOP_MS).catch(() => undefined);
      if (question?.needs !== 'statement' || question.rss > this.settings.memoryMb * 2 ** 20 * MAX_KEPT_SHARE)
        process.end();
      release();
    }
  }

  forget(): void {
    this.pool.forget();
  }

  private errorOf(failure: SqlFailure, { sql }: Statement): LedgerError {
    if (failure.cause === 'too-many-rows') return tooManyRows(this.settings);
    if (failure.cause === 'row-too-large') return rowTooLarge(failure.message);
    return mistake(failure, sql, this.settings.vocabulary);
  }
}
