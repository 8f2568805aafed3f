import type { KeyId } from '#core';
import { readPlaced, type PlacedObject, type Placement } from '#features/states';
import { decodePieces, readPieces, type Ledger } from '#store';
import type { ObjectChange } from '#terraform';

/** One change of one object. */
export interface Revision {
  readonly id: number;
  /** Shared by all revisions of one object, across moves and replacements: the id of the first. */
  readonly history: number;
  readonly previous: number | null;
  readonly state: string;
  readonly version: number;
  /** Of the event that made the version. */
  readonly position: number;
  readonly action: ObjectChange['kind'];
  readonly address: string;
  /** Empty for a current object. */
  readonly deposed: string;
  readonly tainted: number;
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
export async function readSpan({ vaults }: Ledger, { key, location }: Revision): Promise<Buffer | undefined> {
  return location ? readPieces(await vaults.forReading(key), decodePieces(location)) : undefined;
}

export async function readRevision(
  ledger: Ledger,
  revision: Revision | undefined,
): Promise<PlacedObject | undefined> {
  const span = revision && (await readSpan(ledger, revision));
  return span && readPlaced(span, placementOf(revision), revision.format);
}
