import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import { essenceOf, type Sighting } from '#domain';
import { breathing } from '#store';
import {
  isPlaceholder,
  parseAddress,
  parseFieldPath,
  valueAt,
  visitLeaves,
  type FieldPath,
  type Unreadables,
} from '#terraform';
import type { Derivation } from '../engine/derive.js';
import { isOutput, subjectOf } from '../objects/entries.js';
import { placementOf, previousRevision, readRevision, type Revision } from '../objects/revisions.js';
import type { WriteOnlyRules } from '../runs/declared-rules.js';
import { valueHash } from '../search/value-index.js';
import { secretsOfLife } from './rows.js';
import { secretSites } from './sites.js';

/** Reading a large version's revisions at once would hold up other requests. */
const REVISIONS_PER_PAGE = 500;

export interface ObjectSighting extends Sighting {
  readonly life: number;
}

type Seen = Pick<Sighting, 'saw' | 'print' | 'hash'>;

/** What stands at a secret's path. */
export function look(
  { vault, ledger }: Derivation,
  value: JsonValue | undefined,
  unreadables: Unreadables,
): Seen {
  const essence = essenceOf(value);
  if (value === undefined || essence === '') return { saw: 'absent' };
  let masked = false;
  visitLeaves(value, (leaf) => (masked ||= isPlaceholder(leaf, unreadables)));
  if (masked) return { saw: 'masked' };
  const isLeaf = !isJsonObject(value) && !Array.isArray(value);
  const hash = isLeaf ? valueHash(ledger.keyring.searchKey, String(value)) : undefined;
  return { saw: 'value', print: vault.fingerprint(`written:${essence}`), hash };
}

/** The version since which the value at a path has been what it is in the source's version. */
export async function standsSince(
  { sql, ledger, facts }: Derivation,
  life: number,
  path: FieldPath,
): Promise<number | undefined> {
  const revisions = sql.all<Revision>(
    'SELECT * FROM revisions WHERE life = ? AND version <= ? ORDER BY id DESC',
    life,
    facts.version,
  );
  let oldest: { version: number; value: JsonValue | undefined } | undefined;
  for (const revision of revisions) {
    const value = valueAt((await readRevision(ledger.vaults, revision))?.attributes, path);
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
): Promise<ObjectSighting[]> {
  const { sql, vault, ledger } = derivation;
  const { address, life } = revision;
  const known = secretsOfLife(sql, vault, life);
  const after = await readRevision(ledger.vaults, revision);
  if (!after) return [...known.keys()].map((path) => ({ life, address, path, saw: 'absent', removed: true }));

  const subject = subjectOf(after);
  const object = { type: subject.type, address };
  const sites = secretSites(subject, rules.paths(object));
  for (const [path, row] of known) if (!row.write_only) sites.set(path, parseFieldPath(path));
  if (sites.size === 0) return [];

  const before = await readRevision(ledger.vaults, previousRevision(sql, revision));
  const sightings: ObjectSighting[] = [];
  for (const [path, steps] of sites) {
    const [was, now] = [valueAt(before?.attributes, steps), valueAt(after.attributes, steps)];
    const unchanged = before !== undefined && jsonEqual(was, now);
    if (unchanged && known.has(path)) continue;
    const seen = look(derivation, now, rules.unreadables(object));
    // An old state did not mark it, but the value is as old as it ever was.
    const writtenIn =
      unchanged && seen.saw !== 'absent' ? await standsSince(derivation, life, steps) : undefined;
    sightings.push({ life, address, path, writtenIn, ...seen });
  }
  return sightings;
}

/** The secrets of the objects that the source's version changed. */
export async function sightingsInVersion(
  derivation: Derivation,
  rules: WriteOnlyRules,
): Promise<ObjectSighting[]> {
  const { sql, source, facts } = derivation;
  const breathe = breathing();
  const sightings: ObjectSighting[] = [];
  for (let after = 0; ;) {
    const page = sql.all<Revision>(
      'SELECT * FROM revisions WHERE state = ? AND version = ? AND id > ? ORDER BY id LIMIT ?',
      ...[source.state, facts.version, after, REVISIONS_PER_PAGE],
    );
    for (const revision of page) {
      if (writesSecrets(revision)) sightings.push(...(await inRevision(derivation, revision, rules)));
      after = revision.id;
      await breathe();
    }
    if (page.length < REVISIONS_PER_PAGE) return sightings;
  }
}
