import type { QueryRow } from '#contract';
import { LedgerError, parseJson, stringifyJson } from '#core';
import { sqlOf, TableSource, type StateView } from '#features/query';
import type { Finished, Statement } from '#sql';
import type { Ledger } from '#store';

const MAX_RESULT_MB = 64;

export interface CheckRow {
  readonly address?: string;
  readonly row: QueryRow;
  /** Its other columns, which tell it from the object's other violations. */
  readonly rest: string;
}

export interface CheckResult extends Finished {
  readonly rows: readonly CheckRow[];
}

function checkRow(json: string): CheckRow {
  const row = parseJson(json) as QueryRow;
  const column = Object.keys(row).find(
    (name) => name.toLowerCase() === 'address' && typeof row[name] === 'string',
  );
  const rest = stringifyJson(Object.entries(row).filter(([name]) => name !== column));
  return { address: column && (row[column] as string), row, rest };
}

/** Whether the fault is the check's or the state's, so that another try would fail too. */
export function cannotRun(error: unknown): error is LedgerError {
  return error instanceof LedgerError && error.kind !== 'unavailable';
}

/** Runs a check's SQL. It fails unless all that the statement reads could be read. */
export async function runOn(
  ledger: Ledger,
  views: readonly StateView[],
  sql: string,
  unknown?: Statement['unknown'],
): Promise<CheckResult> {
  const { checks, cache } = sqlOf(ledger);
  const source = new TableSource(views, sql, cache);
  const batches = checks.run({ sql, database: 'checks', unknown }, source);
  const rows: CheckRow[] = [];
  try {
    for (let length = 0; length < MAX_RESULT_MB * 2 ** 20;) {
      const step = await batches.next();
      const [failure] = source.failures.values();
      if (failure) throw new LedgerError('conflict', 'state_unread', failure);
      if (step.done) return { ...(step.value as Finished), rows };
      for (const json of step.value.rows) {
        length += json.length;
        rows.push(checkRow(json));
      }
    }
    throw new LedgerError(
      'too-large',
      'query_row_limit',
      `The result is larger than the limit of ${MAX_RESULT_MB} MB.`,
    );
  } catch (error) {
    // A wait that was too long says nothing of the check.
    if (!(error instanceof LedgerError) || error.kind !== 'rate-limited') throw error;
    throw new LedgerError('unavailable', error.code, error.message, { remedy: 'Try again shortly.' });
  } finally {
    await batches.return(undefined);
  }
}
