import { Option, type Command } from 'commander';
import { planCheckLines, type PlanCheck } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, scopeOption, type CommonOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';
import { lacksStates } from '../../output/unread.js';
import { renderChecks, renderViolations, settledChecks } from '../../query/checks-report.js';

const FAILS = 2;

interface ChecksOptions extends CommonOptions {
  readonly state?: string;
  readonly scope?: string;
  readonly all?: boolean;
  readonly run?: string;
  readonly detailedExitcode?: boolean;
}

function renderPlan(results: readonly PlanCheck[]): string[] {
  if (results.length === 0) return ['No such check applies to this run, or it has no complete plan.'];
  return results.flatMap((result) => {
    const lines = planCheckLines(result);
    const old = `It ends ${counted(result.ended, 'violation')}, and leaves ${result.remaining}.`;
    return lines.length > 0 ? lines : [`Check ${result.check}: this plan adds no violation. ${old}`];
  });
}

export function checksCommand(): Command {
  return ledgerCommand('checks', 'list what fails the checks, since when and by whom')
    .argument('[name]', 'only this check')
    .option('--state <name>', 'only this state')
    .addOption(scopeOption("only these states, such as 'prod/*'"))
    .option('--all', 'also violations that have ended')
    .addOption(
      new Option('--run <id>', "what the checks say of a run's plan").conflicts(['state', 'scope', 'all']),
    )
    .option(
      '--detailed-exitcode',
      'exit with 2 if something fails, and with 1 if a check cannot run or cannot tell or, with --run, none ran',
    )
    .action((check: string | undefined, options: ChecksOptions) =>
      withLedger(options, async ({ client }) => {
        const exitWith = (cannotRun: boolean, fails: boolean, cannotTell: boolean): void => {
          if (options.detailedExitcode) process.exitCode = cannotRun ? 1 : fails ? FAILS : Number(cannotTell);
        };
        const { state, scope, all, run } = options;
        if (run !== undefined) {
          const results = (await client.checks.ofRun(run).all()).filter(
            (one) => one.check === (check ?? one.check),
          );
          report(options, results, renderPlan);
          return exitWith(
            results.length === 0 || results.some(({ problem }) => problem),
            results.some(({ addedCount }) => addedCount > 0),
            results.some(({ hiddenCount, unknownCount }) => hiddenCount + unknownCount > 0),
          );
        }
        const checks = await settledChecks(client, { check, scope, state });
        const violations = await client.checks.violations({ check, scope, state, all }).all();
        report(options, violations, () => [
          ...renderChecks(checks),
          ...(violations.length > 0 ? ['', ...renderViolations(violations)] : []),
        ]);
        exitWith(
          lacksStates(),
          violations.some(({ ended }) => !ended),
          checks.some(({ hidden }) => hidden > 0),
        );
      }),
    );
}
