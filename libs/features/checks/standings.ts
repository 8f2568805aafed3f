import type { CommandContext } from '#bus';
import type { CheckProblem, StateSummary, ViolationsQuery } from '#contract';
import { EVERY_STATE, hasCode, inScope, mayEverywhere } from '#core';
import { EVERYTHING } from '#features/query';
import { listStates } from '#features/states';
import type { Reader } from '#redaction';
import { fromJson, reachedBy, requireKnownState } from '#store';
import { checkNamed } from './domain/checks.js';
import { catchUp } from './reactor.js';
import { loadChecks, type LoadedCheck } from './saved-checks.js';
import { db, type ProgressRow } from './tables.js';

const CATCH_UP_MS = 5000;

/** What is known of one check in the states that were asked about. */
export interface Standings {
  readonly check: LoadedCheck;
  /** It has run on their newest versions. */
  readonly settled: string[];
  readonly pending: string[];
  readonly problems: { readonly state: string; readonly describe: () => Promise<CheckProblem> }[];
}

function obstacleIn(reader: Reader, { name, version, mirror, setAside }: StateSummary): string | undefined {
  if (setAside) return `It is set aside. ${setAside.reason}`;
  if (reader.unread.has(name)) return 'It is damaged, or inherits secrets from a state that cannot be read.';
  return version === 0 && mirror && !mirror.checkedAt
    ? 'No version has been copied from its backend.'
    : undefined;
}

function standingsOf(
  reader: Reader,
  check: LoadedCheck,
  states: readonly StateSummary[],
  progress: ReadonlyMap<string, ProgressRow>,
): Standings {
  const standings: Standings = { check, settled: [], pending: [], problems: [] };
  for (const summary of states.filter(({ name }) => inScope(check.scope, name))) {
    const { name: state, version } = summary;
    const [row, obstacle] = [progress.get(`${check.id} ${state}`), obstacleIn(reader, summary)];
    const note = row?.failed_in === version && row.failure ? fromJson(row.failure) : undefined;
    const describe = async (): Promise<CheckProblem> => ({
      state,
      version: obstacle ? undefined : version,
      reason: obstacle ?? (await reader.on(state).note(note)) ?? 'The reason cannot be shown.',
    });
    if (obstacle ?? note) standings.problems.push({ state, describe });
    else standings[(row?.version ?? 0) < version ? 'pending' : 'settled'].push(state);
  }
  return standings;
}

async function look(
  reader: Reader,
  checks: readonly LoadedCheck[],
  query: ViolationsQuery,
): Promise<Standings[]> {
  const { tables, caller } = reader;
  const { scope = EVERY_STATE, state } = query;
  if (state !== undefined) requireKnownState(tables, caller, state);
  const { items } = await listStates(reader, EVERYTHING);
  const states = items.filter(
    ({ name, deleted }) => !deleted && inScope(scope, name) && name === (state ?? name),
  );
  const rows = tables.all(db.selectFrom('check_progress').selectAll().where(reachedBy(caller)));
  const progress = new Map(rows.map((row) => [`${row.check_id} ${row.state}`, row]));
  const seesAll = mayEverywhere(caller, 'query') && scope === EVERY_STATE && state === undefined;
  return checks
    .filter((check) => seesAll || states.some(({ name }) => inScope(check.scope, name)))
    .map((check) => standingsOf(reader, check, states, progress));
}

/** Works for a while on what is pending, which a new check's states are until someone asks. */
export async function currentStandings(
  { ledger, models, read }: CommandContext<object>,
  query: ViolationsQuery,
): Promise<{ reader: Reader; standings: Standings[] }> {
  const checks = await loadChecks(ledger);
  const readNow = async (): Promise<{ reader: Reader; standings: Standings[] }> => {
    const reader = await read({ opensOthers: true });
    const standings = await look(reader, checks, query);
    if (query.check === undefined) return { reader, standings };
    const { id } = checkNamed(
      standings.map(({ check }) => check),
      query.check,
    );
    return { reader, standings: standings.filter(({ check }) => check.id === id) };
  };
  const first = await readNow();
  const pending = new Set(first.standings.flatMap((one) => one.pending));
  const until = performance.now() + CATCH_UP_MS;
  for (const state of pending) {
    await catchUp(models, state, checks, until).catch((error: unknown) => {
      // The second look names it.
      if (!hasCode(error, 'state_set_aside', 'key_destroyed')) throw error;
    });
  }
  return pending.size > 0 ? readNow() : first;
}
