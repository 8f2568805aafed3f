import { parseTarget, printAddress, type Target } from '#terraform';
import type { Sql } from '../engine/sql.js';
import type { Placement } from './entries.js';
import { placementOf, type Revision } from './revisions.js';
import { selectObjects, selector } from './selection.js';

/** What every address that the target selects begins with, so that the index can narrow the search. */
function addressPrefix({ module, resource }: Target): string {
  const steps = module.flatMap(({ name, key }) => (typeof key === 'symbol' ? [] : [{ name, key }]));
  return resource && steps.length === module.length
    ? printAddress({ ...resource, module: steps, key: undefined })
    : '';
}

/** The last object that stood at each address, now or ever. */
function lastObjects(sql: Sql, state: string, prefix: string): (Placement & { life: number })[] {
  const revisions = sql.all<Revision>(
    `SELECT max(id), * FROM revisions WHERE state = @state AND address >= @prefix AND address < @prefix || char(0x10FFFF)
     GROUP BY address, deposed`,
    { state, prefix },
  );
  return revisions.map((revision) => ({ ...placementOf(revision), life: revision.life }));
}

/** The histories of the objects that a target selects. Deposed ones repeat their successor's, so they must be asked for. */
export function livesOf(sql: Sql, state: string, address: string): number[] {
  const target = parseTarget(address);
  const near = lastObjects(sql, state, addressPrefix(target)).filter(selector([address]));
  const selected = near.length > 0 ? near : selectObjects(lastObjects(sql, state, ''), [address]);
  const current = selected.filter(({ deposed }) => deposed === undefined);
  return (current.length > 0 ? current : selected).map(({ life }) => life);
}

/** The history of the current object at an address in a version; or, with `removed`, of the last one removed there. */
export function lifeAt(
  sql: Sql,
  state: string,
  address: string,
  version: number,
  removed = false,
): number | undefined {
  const last = sql.get<Pick<Revision, 'life' | 'action'>>(
    `SELECT life, action FROM revisions INDEXED BY revisions_by_address
     WHERE state = ? AND address = ? AND deposed = '' AND version <= ? AND (NOT ? OR action = 'removed')
     ORDER BY id DESC LIMIT 1`,
    ...[state, address, version, Number(removed)],
  );
  return removed || last?.action !== 'removed' ? last?.life : undefined;
}
