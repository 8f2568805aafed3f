import { OUTSIDE_ACTOR, type FieldChange } from '#contract';
import type { Credit, CreditOf, Revision, RevisionPair } from '#features/history';
import { authorOf } from '#features/states';
import type { StateReader } from '#redaction';
import { diffValues, pathStartsWith, printFieldPath } from '#terraform';
import { absorbedPaths } from './domain/absorption.js';
import type { Observation } from './domain/events.js';
import { NO_BASELINE } from './domain/observe.js';
import { baselineReader, findings, observationReader } from './findings.js';
import { db, type FindingRow } from './tables.js';

/** Whether one printed path is the other or lies inside it. */
function overlap(a: string, b: string): boolean {
  const [outer, inner] = a.length <= b.length ? [a, b] : [b, a];
  return inner.startsWith(outer) && /^([.[]|$)/.test(inner.slice(outer.length));
}

/** A change that was made to the real object before a version took it in, and whose it is. */
interface Earlier {
  readonly change: Observation;
  readonly author: Credit;
}

function outsideAuthor(
  { id, last_clean, first_seen, last_seen, ending, ended_at }: FindingRow,
  isPutBack = false,
): Credit {
  const [since, until] =
    isPutBack && ending === 'reverted'
      ? [last_seen, ended_at ?? last_seen]
      : [last_clean ?? undefined, first_seen];
  return { time: until, actor: OUTSIDE_ACTOR, outside: { finding: id, since, until } };
}

/** The side effects of earlier applies, and the outside changes of findings that had ended, which state lacked. */
async function inBaseline(reader: StateReader, { history, version, address }: Revision): Promise<Earlier[]> {
  const { tables, state } = reader;
  const row = tables.get(
    db
      .selectFrom('baselines')
      .selectAll()
      .where('history', '=', history)
      .where('version', '<', version)
      .orderBy('id', 'desc')
      .limit(1),
  );
  const { attributes, gone } = row
    ? await reader.inspect((ledger) => baselineReader(ledger)(row))
    : NO_BASELINE;
  const authorFor = (
    cause: { readonly version: number } | { readonly finding: number },
  ): Credit | undefined => {
    if ('version' in cause) return { ...authorOf(tables, state, cause.version), sideEffectOf: cause.version };
    const finding = tables.get(findings.where((one) => one.and({ state, id: cause.finding })));
    return finding && outsideAuthor(finding, true);
  };
  const changes = [
    ...attributes.flatMap(({ name, causes }) =>
      causes.map((cause) => ({ cause, before: { [name]: cause.before }, after: { [name]: cause.after } })),
    ),
    ...(gone ? [{ cause: gone, before: {}, after: null }] : []),
  ];
  return changes.flatMap(({ cause, before, after }) => {
    const author = authorFor(cause);
    const change = {
      address,
      type: '',
      before,
      after,
      beforeMarks: [],
      afterMarks: [],
      unreadables: { placeholders: [], kept: [] },
    };
    return author ? { change, author } : [];
  });
}

function explainedBy(
  change: Observation,
  { before, after }: RevisionPair,
): (field: Pick<FieldChange, 'path' | 'property'>) => boolean {
  if (!before || !after || change.after === null)
    return () => before !== undefined && !after && change.after === null;
  const absorbed = absorbedPaths(change, before.attributes, after.attributes);
  const own = diffValues(before.attributes, after.attributes)
    .filter(({ path }) => !absorbed.some((outside) => pathStartsWith(path, outside)))
    .map(({ path }) => printFieldPath(path));
  // An item that the writer's own insertion shifted is not among `own`, and is no outside change either.
  const drifted = absorbed.map((path) => printFieldPath(path.slice(0, 1)));
  return ({ path, property }) =>
    !property && drifted.some((name) => overlap(path, name)) && !own.some((other) => overlap(path, other));
}

/** Credits the changes that a revision only took in from a refresh to whoever made them, not to whoever wrote the version. */
export async function creditDrift(
  reader: StateReader,
  revision: Revision,
  pair: RevisionPair,
): Promise<CreditOf> {
  const earlier = await inBaseline(reader, revision);
  for (const finding of reader.tables.all(
    findings.where((row) => row.and({ history: revision.history, absorbed_version: revision.version })),
  ))
    earlier.push({
      change: await reader.inspect((ledger) => observationReader(ledger)(finding)),
      author: outsideAuthor(finding),
    });
  const credits = earlier.map(({ change, author }) => ({ author, explains: explainedBy(change, pair) }));
  return (field) => credits.find(({ explains }) => explains(field))?.author;
}
