import type { RunStep, StepObject } from '#contract';
import type { ReplayReport } from '#recorder';
import type { Diagnostic } from '#recording';
import { showDiagnostic, showJson } from './blocks.js';
import { showCall } from './calls.js';
import { showObject } from './changes.js';
import { counted } from './terminal.js';

export interface ShownStep extends RunStep {
  /** The objects after it. Absent when the run has no complete plan. */
  readonly state?: readonly StepObject[];
}

const MAX_LISTED_OBJECTS = 20;

function showState(objects: readonly StepObject[], inFull: boolean): string[] {
  const isShort = inFull || objects.length <= MAX_LISTED_OBJECTS;
  const listed = isShort ? objects : objects.filter(({ changed, tainted }) => changed || tainted);
  return [
    `    State: ${counted(objects.length, 'object')}${isShort ? '' : ', of which these are changed or tainted'}`,
    ...listed.flatMap((object) => {
      const name = `${object.changed ? '*' : ' '} ${showObject(object)}${object.tainted ? ' (tainted)' : ''}`;
      return inFull ? showJson(name, object.attributes) : [`    ${name}`];
    }),
  ];
}

/** `inFull` adds the attributes of every object in the state. */
export function showStep(
  { step, operation, address, status, call, state }: ShownStep,
  total: number,
  inFull: boolean,
): string[] {
  const [callLine, ...details] = call ? showCall(call) : [];
  return [
    `Step ${step} of ${total}: ${callLine ? `call ${callLine}` : `${operation}  ${address}  ${status}, as the engine reported`}`,
    ...details,
    ...(state ? showState(state, inFull) : []),
    '',
  ];
}

function section(heading: string, diagnostics: readonly Diagnostic[]): string[] {
  return diagnostics.length > 0
    ? ['', heading, ...diagnostics.flatMap(showDiagnostic).map((line) => `  ${line}`)]
    : [];
}

export function showReplay(report: ReplayReport): string[] {
  const { reproduced, approximate, reasons, diagnostics, state, skippedProvisioners, missingFiles } = report;
  const verdict = (same: boolean): string => (same ? 'reproduced' : 'not reproduced');
  return [
    ...section('Came again:', diagnostics.repeated),
    ...section('Only in the run:', diagnostics.missing),
    ...section('Only in the replay:', diagnostics.unexpected),
    '',
    `Diagnostics: ${verdict(diagnostics.reproduced)}`,
    `Final state: ${verdict(state.reproduced)}`,
    ...state.differences.map(
      ({ address, difference, fields }) =>
        `  ${address}: ${[difference, fields.join(', ')].join(' ').trim()}`,
    ),
    ...(skippedProvisioners.length > 0 ? [`Provisioners not run: ${skippedProvisioners.join(', ')}`] : []),
    ...(approximate ? ['The replay is approximate:', ...reasons.map((reason) => `  ${reason}`)] : []),
    ...(missingFiles.length > 0
      ? [
          `The configuration reads ${missingFiles.join(', ')}, which a plan does not hold. Name the directory that it ran in, or a copy, with --dir.`,
        ]
      : []),
    `Run ${report.run} was ${verdict(reproduced)}${reproduced && !approximate ? ' exactly' : ''}.`,
  ];
}
