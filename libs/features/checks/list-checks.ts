import { mapPageInTurn, pageOfList, type CommandContext, type Paging } from '#bus';
import type { CheckStatus, Page, ViolationsQuery } from '#contract';
import { isAmong } from '#store';
import { shownCheck } from './saved-checks.js';
import { currentStandings } from './standings.js';
import { db } from './tables.js';

const MAX_PROBLEMS = 20;

export async function listChecks(
  context: CommandContext<object>,
  query: ViolationsQuery & Paging,
): Promise<Page<CheckStatus>> {
  const { reader, standings } = await currentStandings(context, query);
  const open = db
    .selectFrom('violations')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('ended_in', 'is', null);
  return mapPageInTurn(pageOfList(standings, query), async ({ check, settled, pending, problems }) => ({
    ...shownCheck(check),
    states: settled.length + pending.length + problems.length,
    violations:
      reader.tables.get(open.where('check_id', '=', check.id).where(isAmong('state', settled)))?.count ?? 0,
    pending: pending.length,
    problemCount: problems.length,
    problems: await Promise.all(problems.slice(0, MAX_PROBLEMS).map(({ describe }) => describe())),
  }));
}
