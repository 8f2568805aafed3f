import { OUTSIDE_ACTOR, type BlameEntry } from '#contract';
import type { Revision, RevisionPair } from '#features/history';
import type { Shown, StateReader } from '#redaction';
import { diffValues, pathStartsWith, printFieldPath } from '#terraform';
import { absorbedPaths } from './domain/absorption.js';
import { findings, observationReader } from './findings.js';
import type { FindingRow } from './tables.js';

/** Whether one printed path is the other or lies inside it. */
function overlap(a: string, b: string): boolean {
  const [outer, inner] = a.length <= b.length ? [a, b] : [b, a];
  return inner.startsWith(outer) && /^([.[]|$)/.test(inner.slice(outer.length));
}

function creditedOutside(entry: Shown<BlameEntry>, finding: FindingRow): Shown<BlameEntry> {
  const { version, address, deposed, action, path, before, after } = entry;
  const outside = { finding: finding.id, since: finding.last_clean ?? undefined, until: finding.first_seen };
  return {
    version,
    time: finding.first_seen,
    actor: OUTSIDE_ACTOR,
    outside,
    address,
    deposed,
    action,
    path,
    before,
    after,
  };
}

/** Credits the changes that a revision only took in from drift to the outside, not to whoever wrote the version. */
export async function creditDrift(
  reader: StateReader,
  { history, version }: Revision,
  { before, after }: RevisionPair,
  entries: Shown<BlameEntry>[],
): Promise<Shown<BlameEntry>[]> {
  const finding = reader.tables.get(
    findings.where((row) => row.and({ history, ending: 'absorbed', ended_version: version })),
  );
  if (!finding || !before) return entries;
  if (!after) return entries.map((entry) => creditedOutside(entry, finding));

  const absorbed = absorbedPaths(
    await reader.inspect((ledger) => observationReader(ledger)(finding)),
    before.attributes,
    after.attributes,
  );
  const own = diffValues(before.attributes, after.attributes)
    .filter(({ path }) => !absorbed.some((outside) => pathStartsWith(path, outside)))
    .map(({ path }) => printFieldPath(path));
  // An item that the writer's own insertion shifted is not among `own`, and is no outside change either.
  const drifted = absorbed.map((path) => printFieldPath(path.slice(0, 1)));
  const isOutside = ({ path, property }: BlameEntry): boolean =>
    !property && drifted.some((name) => overlap(path, name)) && !own.some((other) => overlap(path, other));
  return entries.map((entry) => (isOutside(entry) ? creditedOutside(entry, finding) : entry));
}
