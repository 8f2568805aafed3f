import { sql } from 'kysely';
import { getOrAdd } from '#core';
import { readCheckpoint, type Tables } from '#store';
import { readsOfStates } from './producers.js';
import { db } from './tables.js';

const byState = (rows: { state: string; print: string }[]): Map<string, string> =>
  new Map(rows.map(({ state, print }) => [state, print]));

/** For what keeps redacted values: a state's stamp changes whenever its redactor may hide something else. */
export function redactionStamps(tables: Tables): (state: string) => string {
  const printOf = (table: 'secret_batches' | 'allowed_values', print: string): Map<string, string> =>
    byState(
      tables.all(
        db
          .selectFrom(table)
          .select(['state', sql.raw<string>(print).as('print')])
          .groupBy('state'),
      ),
    );
  // Batches are only added, and their ids are never reused.
  const [secrets, allowed] = [
    printOf('secret_batches', 'max(id)'),
    printOf('allowed_values', 'group_concat(id)'),
  ];
  const learned = tables.get(
    db.selectFrom('sensitive_attributes').select(({ fn }) => fn.countAll<number>().as('count')),
  );
  const shared = `${readCheckpoint(tables)?.epoch} ${learned?.count}`;
  const producers = new Map<string, string[]>();
  for (const { state, source } of readsOfStates(tables)) getOrAdd(producers, state, () => []).push(source);

  return (state) => {
    const sources = new Set([state]);
    for (const source of sources) for (const producer of producers.get(source) ?? []) sources.add(producer);
    return [
      shared,
      ...[...sources].map((name) => `${secrets.get(name) ?? ''}/${allowed.get(name) ?? ''}`),
    ].join(' ');
  };
}
