import { cursorNumber, pageOf, type Paging } from '#bus';
import { REDACTED, type Page, type SearchHit, type SearchQuery } from '#contract';
import { lastReadable, projectedHead, subjectOfObject, type PlacedObject } from '#features/states';
import { unlessUnread, type Reader, type Redactor, type StateReader } from '#redaction';
import { breathing, requireKnownState, withinScope } from '#store';
import { printFieldPath, visitLeaves } from '#terraform';
import { readRevision, type Revision } from './revision.js';
import { revisionsOfObject } from './revisions.js';
import { mayHaveHeld, valueHash } from './value-index.js';

/** Matching what is shown, not what is stored, is why a search cannot confirm a guessed secret. */
function pathsShowing(value: string, redactor: Redactor, object: PlacedObject): string[] {
  const paths: string[] = [];
  visitLeaves(redactor.value(subjectOfObject(object)), (leaf, path) => {
    if (leaf !== null && leaf !== REDACTED && String(leaf) === value) paths.push(printFieldPath(path));
  });
  return paths;
}

/** One hit for each stretch of versions in which an object held the value at one address and path. */
async function hitsIn(reader: StateReader, history: number, value: string): Promise<SearchHit[]> {
  const { tables, state } = reader;
  const revisions = revisionsOfObject(tables, history);
  const { content: read, redactor } = await reader.open(
    (ledger) => (revision: Revision) => readRevision(ledger, revision),
    { via: 'search' },
  );
  const lastUpTo = (version?: number): number => lastReadable(tables, state, version)?.version ?? 0;
  const ended: SearchHit[] = [];
  let standing = new Map<string, SearchHit>();
  for (const revision of revisions) {
    const { version, address } = revision;
    const object = await read(revision);
    const now = new Map<string, SearchHit>();
    for (const path of object ? pathsShowing(value, redactor, object) : []) {
      const key = `${address} ${path}`;
      const hit = {
        state,
        address,
        deposed: object?.deposed,
        path,
        firstVersion: version,
        lastVersion: version,
        current: false,
      };
      now.set(key, standing.get(key) ?? hit);
    }
    for (const [key, hit] of standing)
      if (!now.has(key)) ended.push({ ...hit, lastVersion: lastUpTo(version - 1) });
    standing = now;
  }
  if (standing.size === 0) return ended;
  const lastVersion = lastUpTo();
  const { latest, deleted } = projectedHead(tables, state) ?? {};
  const current = latest?.version === lastVersion && !deleted;
  return [...ended, ...[...standing.values()].map((hit) => ({ ...hit, lastVersion, current }))];
}

/** Finds a whole value in every state in the caller's scope, at any time. The limit counts objects. */
export async function search(reader: Reader, query: SearchQuery & Paging): Promise<Page<SearchHit>> {
  const { tables, caller } = reader;
  const hash = await reader.inspect((ledger) => valueHash(ledger, query.value));
  let candidates = mayHaveHeld(caller, hash).where('history', '>', cursorNumber(query));
  if (query.scope !== undefined) candidates = candidates.where(withinScope(query.scope));
  if (query.state !== undefined) {
    requireKnownState(tables, caller, query.state);
    // A damaged state fails whatever the value, or the failure would confirm a guess.
    await reader.on(query.state).requireIntact();
    candidates = candidates.where('state', '=', query.state);
  }

  const breathe = breathing();
  const found: { history: number; hits: SearchHit[] }[] = [];
  // Hidden candidates neither fill a page nor cause another, or the cursor would give them away.
  for (const { history, state } of tables.all(candidates)) {
    const hits = await unlessUnread(reader.on(state), (ofState) => hitsIn(ofState, history, query.value));
    if (hits.length > 0 && found.push({ history, hits }) > query.limit) break;
    await breathe();
  }
  const page = pageOf(found, query, ({ history }) => history);
  return { items: page.items.flatMap(({ hits }) => hits), nextCursor: page.nextCursor };
}
