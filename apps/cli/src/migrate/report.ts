import { backendAddress } from '#client';
import { LOCK_SUFFIX } from '../mirror/writers.js';
import { adviceOn, showLeftOut } from '../mirror/report.js';
import { showWorkspace } from '../workspace-names.js';
import { backendBlocks } from './as-workspace.js';
import type { MoveOutcome } from './migration.js';

const BACKEND_BLOCK = ['terraform {', '  backend "http" {}', '}'];

const indented = (lines: readonly string[]): string[] => lines.map((line) => `     ${line}`);

/** A name from a bucket may hold anything, and these lines are pasted into a shell. */
function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function showLock(place: string, isDryRun: boolean): string {
  const stopped = place.endsWith(LOCK_SUFFIX) ? 'set use_lockfile' : 'lock there';
  return `  A lock with a note ${isDryRun ? 'would stay' : 'stays'} in ${place}. It stops the pipelines that ${stopped}, and no others.`;
}

function showConsumers({ consumers }: MoveOutcome, where: string, remedy: string): string[] {
  if (!consumers) return ['  Which states read it is not known.'];
  if (consumers.length === 0) return [];
  return [
    `  These still read it ${where}, where it no longer lives:`,
    ...consumers.map(({ state, address }) => `    ${state}: ${address}`),
    `  ${remedy}`,
  ];
}

function showFailure({ state, reason, remedy }: MoveOutcome): string[] {
  return [`${state} was not moved. ${reason}`, ...(remedy ? [`  ${remedy}`] : [])];
}

const showWarnings = ({ warnings }: MoveOutcome): string[] =>
  warnings.map((warning) => `  Warning: ${warning}`);

function showMove(outcome: MoveOutcome, url: string): string[] {
  const { state, location, status, version, locks, workspace, leftOut = [] } = outcome;
  if (status === 'failed') return showFailure(outcome);
  const headline = {
    ready: `${state} would move here from ${location}.`,
    unchanged: `${state} is hosted already${location ? `; it came from ${location}` : ''}.`,
  }[status as string];
  const address = backendAddress(url, state);
  return [
    headline ?? `${state} has moved here from ${location}, at version ${version}.`,
    ...(workspace
      ? [`  It ${status === 'ready' ? 'would be' : 'is'} the workspace ${showWorkspace(workspace)}.`]
      : []),
    ...locks.map((place) => showLock(place, status === 'ready')),
    ...(location
      ? showConsumers(
          outcome,
          'at the old location',
          `Give each backend = "http" and config = { address = "${address}" }.`,
        )
      : []),
    ...[...showLeftOut(state, leftOut), ...adviceOn(leftOut.filter(({ code }) => code === 'older'))].map(
      (line) => `  ${line}`,
    ),
    ...showWarnings(outcome),
  ];
}

/** The engine discovers only a server that has HTTPS and no path. */
function hostnameFor(url: string): string {
  return /^https:\/\/([^/]+)$/.exec(url)?.[1] ?? 'tfledger.localhost';
}

function showSteps(moved: readonly MoveOutcome[], url: string): string[] {
  const [only] = moved.length === 1 ? moved : [];
  const areBound = moved.some(({ workspace }) => workspace);
  const ofWorkspaces = moved.filter(({ state, workspace }) => state.includes('@') && !workspace);
  const steps = [
    ...(ofWorkspaces.length > 0
      ? [
          [
            'The http backend has no workspaces, so unset TF_WORKSPACE and run:',
            'terraform workspace select default',
          ],
        ]
      : []),
    ...(moved.some(({ location }) => location?.startsWith('file://'))
      ? [
          [
            'Move terraform.tfstate and terraform.tfstate.d out of the directory, or init offers to copy them over the moved state.',
          ],
        ]
      : []),
    [
      'Replace the backend block with:',
      ...(areBound ? backendBlocks(moved, hostnameFor(url)) : BACKEND_BLOCK),
    ],
    ...(areBound
      ? [['Take any state out of tfledger.yaml and TFLEDGER_STATE: the selected workspace now names it.']]
      : []),
    [
      'Point the engine at the state. Do not use -migrate-state: the state is here already.',
      ...(areBound
        ? [
            'rm -f .terraform/terraform.tfstate .terraform/environment',
            'eval "$(tfledger env)"',
            'terraform init',
          ]
        : [
            `eval "$(tfledger env --state ${only ? shellWord(only.state) : 'NAME'})"`,
            'terraform init -reconfigure',
          ]),
    ],
  ];
  return [
    '',
    `Then, in ${only ? "the state's" : "each state's"} directory:`,
    ...steps.flatMap(([text, ...lines], index) => [`${index + 1}. ${text}`, ...indented(lines)]),
    ...ofWorkspaces.map(
      ({ state }) =>
        `Warning: for ${state}, terraform.workspace will be "default" and no longer "${state.split('@').at(-1)}", so a plan may ` +
        'replace or destroy its objects. To keep the name, run this again with --organization NAME.',
    ),
  ];
}

export function showMoves(outcomes: readonly MoveOutcome[], url: string): string[] {
  const moved = outcomes.filter(({ status, location }) => status !== 'failed' && location !== undefined);
  return [
    ...outcomes.flatMap((outcome) => showMove(outcome, url)),
    ...(moved.length > 0 ? showSteps(moved, url) : []),
  ];
}

export function showUndo(outcome: MoveOutcome): string[] {
  const { state, location, status, version, locks } = outcome;
  if (status === 'failed') return showFailure(outcome);
  const headline = {
    ready: `${state} would move back to ${location}, with version ${version}.`,
    unchanged: `${state} lives at ${location} already.`,
  }[status as string];
  return [
    headline ??
      `${state} is back at ${location}, which holds version ${version}. tfledger keeps its history.`,
    ...locks.map((place) => `  The lock in ${place} is released.`),
    ...showConsumers(outcome, 'in tfledger', 'Give each the old backend again.'),
    ...showWarnings(outcome),
  ];
}
