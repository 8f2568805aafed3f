import type { DriftEnding, DriftKind } from '#contract';
import type { PayloadRef } from '#core';
import type { DetectedDrift } from '#domain';
import type { Ledger } from '#ledger';
import type { Sql } from '../engine/sql.js';

export interface FindingRow {
  readonly state: string;
  readonly id: number;
  /** The object's history in `revisions`, so that a finding follows it through a move. */
  readonly life: number | null;
  readonly address: string;
  readonly kind: DriftKind;
  readonly signature: string;
  readonly planned: 0 | 1;
  readonly perpetual: 0 | 1;
  /** The payload of the event that detected it. */
  readonly items: string;
  readonly last_clean: string | null;
  readonly first_seen: string;
  readonly last_seen: string;
  readonly first_run: string;
  readonly ending: DriftEnding | null;
  readonly ended_at: string | null;
  readonly ended_version: number | null;
  readonly ended_run: string | null;
}

export function openFindings(sql: Sql, state: string): FindingRow[] {
  return sql.all<FindingRow>(
    'SELECT * FROM drift_findings WHERE state = ? AND ending IS NULL ORDER BY id',
    state,
  );
}

/** Reads what was observed of findings. Those of one check share a payload, and mostly come together. */
export function observationReader(ledger: Ledger): (row: FindingRow) => Promise<DetectedDrift> {
  let loaded: { items: string; byId: Map<number, DetectedDrift> } | undefined;
  return async ({ id, items }) => {
    if (loaded?.items !== items) {
      const list = await ledger.vaults.getJson<DetectedDrift[]>(JSON.parse(items) as PayloadRef);
      loaded = { items, byId: new Map(list.map((item) => [item.id, item])) };
    }
    const observation = loaded.byId.get(id);
    if (!observation) throw new Error(`Finding ${id} is not in its event`);
    return observation;
  };
}
