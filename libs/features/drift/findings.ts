import type { StateReader } from '#redaction';
import { fromJson, type Ledger, type Tables } from '#store';
import type { DetectedDrift } from './domain/events.js';
import { isReal } from './domain/judge.js';
import { db, type FindingRow } from './tables.js';

export const findings = db.selectFrom('drift_findings').selectAll();

export function openFindings(tables: Tables, state: string): FindingRow[] {
  return tables.all(findings.where('state', '=', state).where('ending', 'is', null).orderBy('id'));
}

export function countRealDrift({ tables, state }: StateReader): number {
  return openFindings(tables, state).filter(({ kind }) => isReal(kind)).length;
}

/** Reads what was observed of findings. Those of one check share a payload, and mostly come together. */
export function observationReader(ledger: Ledger): (row: FindingRow) => Promise<DetectedDrift> {
  let loaded: { items: string; byId: Map<number, DetectedDrift> } | undefined;
  return async ({ id, items }) => {
    if (loaded?.items !== items) {
      const list = await ledger.vaults.getJson<DetectedDrift[]>(fromJson(items));
      loaded = { items, byId: new Map(list.map((item) => [item.id, item])) };
    }
    const observation = loaded.byId.get(id);
    if (!observation) throw new Error(`Finding ${id} is not in its event`);
    return observation;
  };
}
