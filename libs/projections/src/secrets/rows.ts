import type { InlineRef } from '#core';
import type { KnownSecret } from '#domain';
import type { Vault } from '#store';
import type { Sql } from '../engine/sql.js';

export interface SecretRow {
  readonly id: number;
  readonly state: string;
  readonly life: number;
  /** The path, encrypted, since it may step through the keys of a secret map. */
  readonly sealed_path: string;
  readonly print: string | null;
  readonly hash: number | null;
  readonly write_only: 0 | 1;
  readonly cleared: 0 | 1;
  readonly unreadable: 0 | 1;
  readonly unreadable_run: string | null;
  readonly undetectable: 0 | 1;
  readonly written_at: string | null;
}

export function pathOf(vault: Vault, row: SecretRow): string {
  return vault.open(JSON.parse(row.sealed_path) as InlineRef).toString();
}

/** An object's secrets, by path. */
export function secretsOfLife(sql: Sql, vault: Vault, life: number | undefined): Map<string, SecretRow> {
  const rows = sql.all<SecretRow>('SELECT * FROM secrets WHERE life = ?', life);
  return new Map(rows.map((row) => [pathOf(vault, row), row]));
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
