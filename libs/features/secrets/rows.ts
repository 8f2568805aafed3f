import { fromJson, precompiled, type Tables, type Vault } from '#store';
import type { KnownSecret } from './domain/decide.js';
import { db, type SecretRow } from './tables.js';

export const secrets = db.selectFrom('secrets').selectAll();

const ofObject = precompiled(({ history }: { history: number }) => secrets.where('history', '=', history));

/** An object's secrets, by path. */
export function secretsOfObject(
  tables: Tables,
  vault: Vault,
  history: number | undefined,
): Map<string, SecretRow> {
  const rows = history === undefined ? [] : tables.all(ofObject({ history }));
  return new Map(rows.map((row) => [vault.open(fromJson(row.sealed_path)).toString(), row]));
}

/** As `secretsOfObject`, for a list in which one object's items come together. Each path costs a decryption. */
export function secretsByObject(tables: Tables, vault: Vault): (history: number) => Map<string, SecretRow> {
  let last: { history: number; rows: Map<string, SecretRow> } | undefined;
  return (history) => {
    if (last?.history !== history) last = { history, rows: secretsOfObject(tables, vault, history) };
    return last.rows;
  };
}

export function knownFrom(row: SecretRow | undefined): KnownSecret | undefined {
  return (
    row && {
      print: row.print ?? undefined,
      cleared: row.cleared === 1,
      unreadable: row.unreadable === 1,
      unreadableRun: row.unreadable_run ?? undefined,
    }
  );
}
