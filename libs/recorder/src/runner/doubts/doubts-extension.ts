import type { DoubtEvidence } from '#contract';
import { LedgerError, onOlderServer } from '#core';
import type { PlanApproved, RunCommand } from '#recording';
import type { Plan } from '#terraform';
import { withPlanVariables } from '../directory/plan-variables.js';
import type { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import type { SavedPlan } from '../saved-plan.js';
import { notify, printable, type RunExtension, type RunSettings } from '../settings.js';
import { describeFinding, nameOfDoubt, type Finding } from './findings.js';
import { lookUp } from './look-up.js';
import { repeatsIn } from './repeats.js';

interface Command {
  readonly command: RunCommand;
  readonly args: EngineArguments;
  readonly savedPlan?: SavedPlan | undefined;
}

const NARROWING_FLAGS = ['target', 'target-file', 'exclude', 'exclude-file'];
const REMEDY =
  'Take what was found into the state with "tfledger doubts adopt". Where it cannot choose, import the right object ' +
  'yourself, or close the doubt with "tfledger doubts dismiss ADDRESS --reason TEXT".';

function tell(settings: RunSettings, heading: string, lines: readonly string[]): void {
  notify(settings, [heading, ...lines.map((line) => `  ${printable(line)}`)].join('\n'));
}

function openDoubts({ settings, recording }: Job): Promise<DoubtEvidence[]> {
  return recording
    .asRun(({ doubts }) => doubts.evidence(settings.ledger.state).all())
    .catch(onOlderServer([]));
}

function listDoubts(settings: RunSettings, open: readonly DoubtEvidence[]): void {
  const lines = open.map(
    (doubt) =>
      `? ${doubt.operation} ${nameOfDoubt(doubt)} (doubt ${doubt.id}, run ${doubt.run.slice(0, 8)})` +
      (doubt.repeated ? ', made again since: a duplicate may exist' : ''),
  );
  tell(settings, `Calls in doubt, whose effect the state may lack (see "tfledger doubts"):`, lines);
}

async function mayGoOn(settings: RunSettings): Promise<boolean> {
  const question =
    "\nGo on, although this may make duplicates?\n  Only 'yes' will be accepted.\n\n  Enter a value: ";
  // Standard output may be the engine's JSON.
  settings.terminal.err(question);
  const answer = await settings.terminal.ask('', settings.stop);
  if (answer?.trim() === 'yes') return true;
  notify(
    settings,
    `Nothing was applied.${answer === undefined ? ' To go on without being asked, add --yes.' : ''}`,
  );
  return false;
}

/** Shows the state's doubts with each plan, and keeps an apply from making an object a second time. */
export function doubtsExtension(job: Job, { command, args, savedPlan }: Command): RunExtension {
  const { settings, recording } = job;
  let findings: Finding[] = [];
  let seen = new Set<string>();
  const idsOf = (outcome: Finding['outcome']): string[] =>
    findings.filter((finding) => finding.outcome === outcome).map(({ doubt }) => doubt.id);

  async function checkPlan(plan: Plan): Promise<void> {
    const open = await openDoubts(job);
    seen = new Set(open.map(({ id }) => id));
    if (open.length === 0) return;
    listDoubts(settings, open);
    const { targets = [], excludes = [] } = savedPlan?.contents?.scope ?? {};
    const isNarrowed = args.only(...NARROWING_FLAGS).words().length + targets.length + excludes.length > 0;
    const wanted = repeatsIn(plan, isNarrowed, open);
    if (wanted.length === 0) return;

    const variables = await withPlanVariables(job, plan, args.only('var', 'var-file'));
    findings = await lookUp(job, { open, wanted, variables, savedPlan: savedPlan?.contents });
    tell(
      settings,
      'This plan would make creates in doubt again, so their objects were looked for:',
      findings.map(describeFinding),
    );
    const existing = findings.filter(({ outcome }) => outcome === 'found' || outcome === 'ambiguous');
    if (existing.length > 0 && command !== 'plan') {
      const names = [...new Set(existing.map(({ doubt }) => nameOfDoubt(doubt)))].join(', ');
      throw new LedgerError(
        'conflict',
        'object_in_doubt',
        `Nothing was applied, because it would make a second ${names}.`,
        { remedy: REMEDY },
      );
    }
    if (existing.length > 0) notify(settings, `Warning: this plan cannot be applied as it is. ${REMEDY}`);
    if (idsOf('unknown').length > 0)
      notify(settings, 'Warning: where the lookup cannot tell, applying this plan may make a duplicate.');
  }

  /** A recovery may raise doubts without writing a version, and the engine then does not see the plan as stale. */
  async function requireNoNewDoubts(): Promise<void> {
    const raised = (await openDoubts(job)).filter(({ id }) => !seen.has(id));
    if (raised.length === 0) return;
    listDoubts(settings, raised);
    throw new LedgerError(
      'conflict',
      'unseen_doubts',
      'Nothing was applied, because these doubts were raised after the plan was checked.',
      {
        remedy: 'Run the command again, so that their objects are looked for.',
      },
    );
  }

  async function beforeApply(how: PlanApproved['how']): Promise<boolean> {
    const [unknown, absent] = [idsOf('unknown'), idsOf('absent')];
    // The warning stands just above the plan's own question.
    const isAnswered = how === 'prompt' || settings.yes === true || args.isOn('auto-approve');
    if (unknown.length > 0 && !isAnswered && !(await mayGoOn(settings))) return false;
    await requireNoNewDoubts();
    await recording.asRun(async ({ doubts }) => {
      await doubts.settle(settings.ledger.state, { ids: absent, how: 'absent' });
      await doubts.repeat(settings.ledger.state, { ids: unknown });
    });
    return true;
  }

  return { checkPlan, beforeApply };
}
