import { LedgerError } from '#core';
import type { Reader } from '#redaction';
import { reachedBy, type Tables } from '#store';
import { db } from './tables.js';

export const MIN_RUN_PREFIX_LENGTH = 4;
const RUN_ID_LENGTH = 36;

/** Lists an event under a run that it does not name. For the projection of runs. */
export function attributeEvent(tables: Tables, position: number, run: string): void {
  tables.run(db.updateTable('log').set({ of_run: run }).where('position', '=', position));
}

export function ambiguousRun(prefix: string): LedgerError {
  return new LedgerError('invalid', 'ambiguous_run', `More than one run begins with ${prefix}.`, {
    remedy: 'Give more of its id.',
  });
}

/** Takes a run's id, or enough of its start. A run outside the caller's scope does not exist for them. */
export function wholeRunId({ tables, caller }: Reader, id: string): string {
  const prefix = id.trim().toLowerCase();
  if (prefix.length >= RUN_ID_LENGTH) return prefix;
  const [run, another] = tables.column(
    db
      .selectFrom('log')
      .select('of_run')
      .distinct()
      .where((row) => row.between('of_run', prefix, `${prefix}z`))
      .where(reachedBy(caller))
      .limit(2),
  );
  if (!run || prefix.length < MIN_RUN_PREFIX_LENGTH) {
    throw new LedgerError('not-found', 'unknown_run', `There is no run ${prefix}.`, {
      remedy: `Give ${MIN_RUN_PREFIX_LENGTH} or more characters from the start of an id that "tfledger runs" lists.`,
    });
  }
  if (another) throw ambiguousRun(prefix);
  return run;
}
