import { handleCommand, pageOfList, type CommandContext, type Feature } from '#bus';
import { checkOperations } from '#contract';
import { findRecordedRun, OF_RUN, runsOf, type LoadedRun } from '#features/runs';
import { checksFormat, decideBlocking, decideRemoveCheck } from './domain/checks.js';
import { violationsFormat } from './domain/violations.js';
import { listChecks } from './list-checks.js';
import { listViolations } from './list-violations.js';
import { checkPlan } from './plans/check-plan.js';
import { violationsProjection } from './projection.js';
import { addCheck, changeChecks, checkOf } from './saved-checks.js';

/** Every runner asks about its own run, and must not wait for the read models to learn that there are no checks. */
async function runNamed({ ledger, caller, read }: CommandContext<object>, id: string): Promise<LoadedRun> {
  return caller.runId === id ? runsOf(ledger).load(id) : findRecordedRun(await read(OF_RUN), id);
}

/** Saved queries whose rows are violations. The lists are commands, as they run the checks that are pending. */
export const checksFeature: Feature = {
  formats: [checksFormat, violationsFormat],
  projections: [violationsProjection],
  handlers: [
    handleCommand(checkOperations.addCheck, ({ ledger, caller }, check) => addCheck(ledger, caller, check)),
    handleCommand(checkOperations.setBlocking, async ({ ledger, caller }, { name, blocking }) =>
      checkOf(
        ledger,
        await changeChecks(ledger, caller, (checks) => decideBlocking(checks, name, blocking)),
        name,
      ),
    ),
    handleCommand(checkOperations.removeCheck, async ({ ledger, caller }, { name }) => {
      await changeChecks(ledger, caller, (checks) => decideRemoveCheck(checks, name));
    }),
    handleCommand(checkOperations.listChecks, listChecks),
    handleCommand(checkOperations.listViolations, listViolations),
    handleCommand(checkOperations.checkPlan, async (context, query) =>
      pageOfList(await checkPlan(context.models, await runNamed(context, query.id)), query),
    ),
  ],
};
