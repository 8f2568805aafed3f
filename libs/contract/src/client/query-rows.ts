import { LedgerError, parseJson, type ErrorKind } from '#core';
import type { QueryResult, QueryRow, UnreadTables } from '../query-results.js';

interface Ending extends Pick<QueryResult, 'unread'> {
  readonly error?: { kind: ErrorKind; code: string; detail: string; remedy?: string };
}

/** The whole lines in each chunk. A line is as long as its row, which the server bounds. */
async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string[], undefined> {
  const decoder = new TextDecoder();
  let rest = '';
  for await (const chunk of chunks) {
    const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? '';
    if (lines.length > 0) yield lines;
  }
}

function cutShort(): LedgerError {
  return new LedgerError('unavailable', 'result_cut_short', 'The result ended before its last row.', {
    remedy: 'Try again. If it happens again, check TFLEDGER_URL, and any proxy on the way.',
  });
}

/** A result as it arrives. It can be gone through once. */
export class QueryRows implements AsyncIterable<QueryRow> {
  /** Known after the last row. */
  unread: UnreadTables | undefined;

  private constructor(
    readonly columns: readonly string[],
    private readonly firstLines: string[],
    private readonly laterLines: AsyncGenerator<string[], undefined>,
    private readonly onUnread: (unread: UnreadTables) => void,
  ) {}

  static async open(
    chunks: AsyncIterable<Uint8Array>,
    onUnread: (unread: UnreadTables) => void,
  ): Promise<QueryRows> {
    const lines = linesOf(chunks);
    const [opening = '', ...first] = (await lines.next()).value ?? [];
    if (!opening.startsWith('{"columns":')) {
      await lines.return(undefined);
      throw cutShort();
    }
    const { columns } = parseJson(`${opening}]}`) as unknown as QueryResult;
    return new QueryRows(columns, first, lines, onUnread);
  }

  /** The rows in groups, as they come. */
  async *batches(): AsyncGenerator<QueryRow[]> {
    try {
      for (
        let lines: string[] | undefined = this.firstLines;
        lines;
        lines = (await this.laterLines.next()).value
      ) {
        const last = lines.at(-1)?.startsWith(']') ? lines.pop() : undefined;
        if (lines.length > 0) yield parseJson(`[${lines.join('').replace(/^,/, '')}]`) as QueryRow[];
        if (last !== undefined) return this.end(last);
      }
      throw cutShort();
    } finally {
      await this.laterLines.return(undefined);
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<QueryRow> {
    for await (const rows of this.batches()) yield* rows;
  }

  async all(): Promise<QueryResult> {
    const rows: QueryRow[] = [];
    for await (const row of this) rows.push(row);
    return { columns: this.columns, rows, ...(this.unread && { unread: this.unread }) };
  }

  private end(line: string): void {
    const closing = line.startsWith('],"error"') ? '}' : '';
    const { error, unread } = parseJson(`{"rows":[${line}${closing}`) as Ending;
    if (error) throw new LedgerError(error.kind, error.code, error.detail, { remedy: error.remedy });
    this.unread = unread;
    if (unread) this.onUnread(unread);
  }
}
