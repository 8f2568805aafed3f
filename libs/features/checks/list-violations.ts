import { cursorNumber, mapPageInTurn, pageOf, type CommandContext, type Paging } from '#bus';
import type { Authorship, Page, UnreadTables, Violation, ViolationsQuery } from '#contract';
import { creditDrift } from '#features/drift';
import { fieldChanges, lastRevisionAt, readRevisionPair } from '#features/history';
import { authorOf } from '#features/states';
import type { Reader, StateReader } from '#redaction';
import { breathing, isAmong } from '#store';
import type { LoadedCheck } from './saved-checks.js';
import { currentStandings, type Standings } from './standings.js';
import { db, type ViolationRow } from './tables.js';

const MAX_NAMED_STATES = 20;

/** The version's writer, unless it only took in from a refresh all the changes that the check is about. */
async function authorOfChange(
  reader: StateReader,
  { sql }: LoadedCheck,
  address: string,
  version: number,
): Promise<Authorship> {
  const { tables, state } = reader;
  const writer = authorOf(tables, state, version);
  const revision = lastRevisionAt(tables, { state, address, deposed: '', version });
  if (revision?.version !== version || revision.action === 'created') return writer;
  const { content: pair, redactor } = await reader.open((ledger) =>
    readRevisionPair(tables, ledger, revision),
  );
  const creditOf = await creditDrift(reader, revision, pair);
  const fields = pair.after ? fieldChanges(redactor, pair.before, pair.after) : [{ path: '' }];
  const words = new Set(sql.match(/[\w-]+/g));
  const named = fields.filter(({ path }) => words.has(/^[\w-]*/.exec(path)?.[0] ?? ''));
  const credits = (named.length > 0 ? named : fields).map(creditOf);
  const [credit] = credits;
  return credit && credits.every(Boolean) ? { ...credit, version } : writer;
}

async function violationOf(reader: Reader, check: LoadedCheck, row: ViolationRow): Promise<Violation> {
  const { state, address, fingerprint, found_in: foundIn, ended_in: endedIn } = row;
  const by = (exact: number | null, at: string, version: number): Promise<Authorship> | undefined =>
    exact ? authorOfChange(reader.on(state), check, at, version) : undefined;
  return {
    ...{
      check: check.name,
      blocking: check.blocking,
      state,
      address: address || undefined,
      fingerprint,
      foundIn,
    },
    since: await by(row.found_exactly, row.found_at, foundIn),
    ended:
      endedIn === null ? undefined : { version: endedIn, by: await by(row.ended_exactly, address, endedIn) },
  };
}

function unsettled(standings: readonly Standings[]): UnreadTables | undefined {
  const why = new Map<string, string>();
  for (const { check, pending, problems } of standings) {
    for (const state of pending)
      why.set(state, `The check ${check.name} has not run on its newest version yet.`);
    for (const { state } of problems) why.set(state, `The check ${check.name} cannot run on it.`);
  }
  const states = [...why.keys()].sort().slice(0, MAX_NAMED_STATES);
  return why.size > 0
    ? { count: why.size, states, reasons: states.map((state) => why.get(state) ?? '') }
    : undefined;
}

/** By state, and there in the order in which they were found. */
export async function listViolations(
  context: CommandContext<object>,
  query: ViolationsQuery & Paging,
): Promise<Page<Violation>> {
  const { reader, standings } = await currentStandings(context, query);
  const selected = db
    .selectFrom('violations')
    .selectAll()
    .where('id', '>', cursorNumber(query))
    .$if(!query.all, (all) => all.where('ended_in', 'is', null))
    .orderBy('id')
    .limit(query.limit + 1);
  const found = standings.flatMap(({ check, settled }) =>
    reader.tables
      .all(selected.where('check_id', '=', check.id).where(isAmong('state', settled)))
      .map((row) => ({ check, row })),
  );
  const page = pageOf(
    found.sort((a, b) => a.row.id - b.row.id),
    query,
    ({ row }) => row.id,
  );
  const breathe = breathing();
  const shown = await mapPageInTurn(page, async ({ check, row }) => {
    await breathe();
    return violationOf(reader, check, row);
  });
  return { ...shown, unread: unsettled(standings) };
}
