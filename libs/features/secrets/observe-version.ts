import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import {
  placementOf,
  readRevision,
  revisionsOfObject,
  revisionsOfVersion,
  revisionWithId,
  valueHash,
  type Revision,
} from '#features/history';
import type { WriteOnlyRules } from '#features/runs';
import { isOutput, subjectOfObject, type Derivation } from '#features/states';
import { breathing } from '#store';
import {
  isPlaceholder,
  parseAddress,
  parseFieldPath,
  valueAt,
  visitLeaves,
  type FieldPath,
  type WriteOnlyValues,
  unorderedText,
} from '#terraform';
import type { SecretObservation } from './domain/decide.js';
import { secretsOfObject } from './rows.js';
import { secretPaths } from './secret-paths.js';

/** Reading a large version's revisions at once would hold up other requests. */
const REVISIONS_PER_PAGE = 500;

export interface ObjectObservation extends SecretObservation {
  readonly history: number;
}

type Seen = Pick<SecretObservation, 'saw' | 'print' | 'hash'>;

/** What stands at a secret's path. */
export function observeValue(
  { vault, ledger }: Derivation,
  value: JsonValue | undefined,
  writeOnly: WriteOnlyValues,
): Seen {
  const text = unorderedText(value);
  if (value === undefined || text === '') return { saw: 'absent' };
  let masked = false;
  visitLeaves(value, (leaf) => (masked ||= isPlaceholder(leaf, writeOnly)));
  if (masked) return { saw: 'masked' };
  const isLeaf = !isJsonObject(value) && !Array.isArray(value);
  const hash = isLeaf ? valueHash(ledger, String(value)) : undefined;
  return { saw: 'value', print: vault.fingerprint(`written:${text}`), hash };
}

/** The version since which the value at a path has been what it is in the source's version. */
export async function unchangedSince(
  { tables, ledger, facts }: Derivation,
  history: number,
  path: FieldPath,
): Promise<number | undefined> {
  const revisions = revisionsOfObject(tables, history)
    .filter(({ version }) => version <= facts.version)
    .reverse();
  let oldest: { version: number; value: JsonValue | undefined } | undefined;
  for (const revision of revisions) {
    const value = valueAt((await readRevision(ledger, revision))?.attributes, path);
    if (oldest && !jsonEqual(oldest.value, value)) break;
    oldest = { version: revision.version, value };
  }
  return oldest?.version;
}

/** Data sources and outputs only copy secrets, and a deposed object's were written to its successor's address. */
function writesSecrets(revision: Revision): boolean {
  return (
    revision.deposed === '' &&
    !isOutput(placementOf(revision)) &&
    parseAddress(revision.address).mode === 'managed'
  );
}

async function inRevision(
  derivation: Derivation,
  revision: Revision,
  rules: WriteOnlyRules,
): Promise<ObjectObservation[]> {
  const { tables, vault, ledger } = derivation;
  const { address, history } = revision;
  const known = secretsOfObject(tables, vault, history);
  const after = await readRevision(ledger, revision);
  if (!after)
    return [...known.keys()].map((path) => ({ history, address, path, saw: 'absent', removed: true }));

  const subject = subjectOfObject(after);
  const object = { type: subject.type, address };
  const paths = secretPaths(subject, rules.paths(object));
  for (const [path, row] of known) if (!row.write_only) paths.set(path, parseFieldPath(path));
  if (paths.size === 0) return [];

  const before = await readRevision(ledger, revisionWithId(tables, revision.previous));
  const observations: ObjectObservation[] = [];
  for (const [path, steps] of paths) {
    const [was, now] = [valueAt(before?.attributes, steps), valueAt(after.attributes, steps)];
    const unchanged = before !== undefined && jsonEqual(was, now);
    if (unchanged && known.has(path)) continue;
    const seen = observeValue(derivation, now, rules.values(object));
    // An old state did not mark it, but the value is as old as it ever was.
    const writtenIn =
      unchanged && seen.saw !== 'absent' ? await unchangedSince(derivation, history, steps) : undefined;
    observations.push({ history, address, path, writtenIn, ...seen });
  }
  return observations;
}

/** The secrets of the objects that the source's version changed. */
export async function observeVersion(
  derivation: Derivation,
  rules: WriteOnlyRules,
): Promise<ObjectObservation[]> {
  const { tables, source, facts } = derivation;
  const breathe = breathing();
  const observations: ObjectObservation[] = [];
  for (let after = 0; ;) {
    const page = revisionsOfVersion(tables, source.state, facts.version, {
      after,
      limit: REVISIONS_PER_PAGE,
    });
    for (const revision of page) {
      if (writesSecrets(revision)) observations.push(...(await inRevision(derivation, revision, rules)));
      after = revision.id;
      await breathe();
    }
    if (page.length < REVISIONS_PER_PAGE) return observations;
  }
}
