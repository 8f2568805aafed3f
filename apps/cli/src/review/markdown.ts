import {
  partialRefreshInWords,
  planCheckLines,
  type DriftFinding,
  type PlanCheck,
  type Review,
  type RunChange,
  type RunDetail,
  type RunOutputChange,
} from '#contract';
import { showDiagnostic } from '../output/blocks.js';
import { showChange, showObject } from '../output/changes.js';
import {
  showChangeHeading,
  showChangeValues,
  showOutputHeading,
  showOutputValues,
} from '../output/planned-values.js';
import { shortId, showCommit, showStatus } from '../output/runs.js';
import { code, sectionsWithin, type Entry } from './markdown-text.js';
import { showReview } from './report.js';

/** GitHub takes 65,536 characters. This leaves a pipeline room for a line of its own. */
const MAX_BYTES = 65_000;
const MAX_DIAGNOSTICS = 10;

/** All of it is redacted. */
export interface PlanForReview {
  readonly run: RunDetail;
  readonly changes: readonly RunChange[];
  readonly outputs: readonly RunOutputChange[];
  readonly drift: readonly DriftFinding[];
  readonly checks: readonly PlanCheck[];
  readonly review: Review | undefined;
  /** The run's page, unless the server ends with this command. */
  readonly link: string | undefined;
}

export const isDestructive = ({ action }: RunChange): boolean => /delete|replace|forget/.test(action);

const entryOf = (change: RunChange): Entry => [showChangeHeading(change), ...showChangeValues(change)];

/** An object may differ from the state with no finding, as after an apply's own side effect. */
function driftEntries({ run, drift }: PlanForReview): Entry[] {
  const real = drift.filter((finding) => finding.real);
  const others = (run.plan?.drift ?? []).filter(
    (object) => !real.some(({ address }) => address === object.address),
  );
  const unlisted = (run.effects?.drift ?? 0) - (run.plan?.drift.length ?? 0);
  return [
    ...real.map(({ address, kind, attributes }) => [
      kind === 'deleted'
        ? `- ${address}: deleted outside the engine`
        : `~ ${address}: changed outside the engine`,
      ...attributes.map(showChange),
    ]),
    ...(others.length > 0
      ? [
          [
            '# These differ from the state, and have no open finding of a real outside change:',
            ...others.map(showObject),
          ],
        ]
      : []),
    ...(unlisted > 0 ? [[`# ${unlisted} more differ from the state`]] : []),
  ];
}

/** Ours come last, and matter more than a provider's deprecations. */
function diagnosticEntries({ diagnostics }: RunDetail, severity: 'error' | 'warning'): Entry[] {
  const all = diagnostics.filter((one) => one.severity === severity);
  const shown = (severity === 'warning' ? all.toReversed() : all).slice(0, MAX_DIAGNOSTICS);
  const more = all.length - shown.length;
  return [...shown.map(showDiagnostic), ...(more > 0 ? [[`# and ${more} more`]] : [])];
}

function checkEntry(result: PlanCheck): Entry {
  const [heading, ...lines] = planCheckLines(result);
  if (heading === undefined)
    return [
      `+ Check ${result.check}: no new violation${result.remaining > 0 ? `; ${result.remaining} remain` : ''}`,
    ];
  return [`${result.refuses ? '-' : '!'} ${heading}`, ...lines.map((line) => line.trimStart())];
}

function headOf({ run, changes, checks, link }: PlanForReview): string[] {
  const { state, id, effects, git, plan } = run;
  const destructive = changes.filter(isDestructive).length;
  const refusing = checks.filter(({ refuses }) => refuses).length;
  const facts = [
    link ? `[Run ${shortId(id)}](<${link.replace(/[<>\s]/g, encodeURIComponent)}>)` : `Run ${code(id)}`,
    `by ${code(run.planner ?? run.actor)}`,
    git && `from ${code(showCommit(git) ?? '')}`,
    plan && `on version ${plan.version}`,
  ];
  const alerts = [
    effects?.plan === 'failed' && 'The plan failed, so what follows is not all that it would do.',
    effects?.targeted && 'The plan is targeted, and leaves part of the state out.',
    plan?.partial
      ? partialRefreshInWords(plan.partial)
      : plan?.refreshed === false &&
        'No refresh is recorded for this plan, so it may not know of outside changes.',
    destructive > 0 &&
      `It destroys, replaces or forgets ${destructive} object${destructive === 1 ? '' : 's'}.`,
    refusing > 0 && 'A blocking check will refuse its apply.',
    run.applier !== undefined && `Its apply has started. Status: ${showStatus(run)}.`,
  ].filter(Boolean);
  return [
    `<!-- tfledger run ${id} -->`,
    `### ${code(state)}: ${code(effects?.text ?? 'not recorded')}`,
    '',
    `${facts.filter(Boolean).join(' ')}.`,
    ...(alerts.length > 0 ? ['', ...alerts.map((alert) => `- **${alert}**`)] : []),
  ];
}

/** A pull request's comment, by its lines. */
export function planAsMarkdown(plan: PlanForReview): string[] {
  const { run, changes, outputs, checks, review } = plan;
  const head = headOf(plan);

  const actions = (run.plan?.actions ?? []).map(({ address, triggeredBy }) => [
    `! ${address}: invoke${triggeredBy ? `, triggered by ${triggeredBy}` : ''}`,
  ]);
  const sections = [
    { title: 'Errors', entries: diagnosticEntries(run, 'error') },
    { title: 'Destructive changes', entries: changes.filter(isDestructive).map(entryOf) },
    { title: 'Warnings', entries: diagnosticEntries(run, 'warning') },
    { title: 'Checks', entries: checks.map(checkEntry) },
    { title: 'Review', entries: review ? showReview(review).map((line) => [line]) : [] },
    { title: 'Actions', entries: actions },
    { title: 'Other changes', entries: changes.filter((change) => !isDestructive(change)).map(entryOf) },
    {
      title: 'Outputs',
      entries: outputs.map((output) => [showOutputHeading(output), ...showOutputValues(output)]),
    },
    { title: 'Drift', entries: driftEntries(plan) },
  ];
  return [...head, ...sectionsWithin(sections, MAX_BYTES - Buffer.byteLength(head.join('\n')))];
}
