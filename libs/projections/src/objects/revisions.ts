import type { ObjectAction } from '#contract';
import type { KeyId } from '#core';
import { decodePieces, readPieces, type Vaults } from '#store';
import type { Sql } from '../engine/sql.js';
import { readPlaced, type PlacedObject, type Placement } from './entries.js';

/** One change of one object. Revisions that share a `life` are one object's history, across moves and replacements. */
export interface Revision {
  readonly id: number;
  readonly life: number;
  readonly previous: number | null;
  readonly state: string;
  readonly version: number;
  readonly action: ObjectAction;
  readonly address: string;
  /** Empty for a current object. */
  readonly deposed: string;
  readonly tainted: 0 | 1;
  readonly provider: string;
  readonly format: 3 | 4;
  readonly key: KeyId;
  /** The pieces of the object's bytes; null once it is removed. */
  readonly location: Buffer | null;
}

export function placementOf({ address, deposed, tainted, provider }: Revision): Placement {
  return { address, deposed: deposed || undefined, tainted: tainted === 1, provider };
}

/** Reads only the packs that hold this object, not the version that it is in. */
export async function readSpan(vaults: Vaults, { key, location }: Revision): Promise<Buffer | undefined> {
  return location ? readPieces(await vaults.forReading(key), decodePieces(location)) : undefined;
}

export async function readRevision(
  vaults: Vaults,
  revision: Revision | undefined,
): Promise<PlacedObject | undefined> {
  const span = revision && (await readSpan(vaults, revision));
  return span && readPlaced(span, placementOf(revision), revision.format);
}

export interface RevisionPair {
  readonly before?: PlacedObject;
  readonly after?: PlacedObject;
}

export async function readRevisionPair(sql: Sql, vaults: Vaults, revision: Revision): Promise<RevisionPair> {
  const previous = previousRevision(sql, revision);
  return { before: await readRevision(vaults, previous), after: await readRevision(vaults, revision) };
}

export function previousRevision(sql: Sql, { previous }: Revision): Revision | undefined {
  return sql.get<Revision>('SELECT * FROM revisions WHERE id = ?', previous);
}

export function latestRevision(sql: Sql, life: number): Revision | undefined {
  return sql.get<Revision>('SELECT * FROM revisions WHERE life = ? ORDER BY id DESC LIMIT 1', life);
}
