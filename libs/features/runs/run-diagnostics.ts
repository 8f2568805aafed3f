import { REDACTED, type RunDiagnostic } from '#contract';
import type { Diagnostic } from '#recording';
import { callsOf, statusOf } from './calls.js';
import type { RunView } from './run-view.js';
import { tasksOf } from './tasks.js';

const MAX_DIAGNOSTICS = 500;

type Origin = Pick<RunDiagnostic, 'call' | 'task'>;

/** The engine wraps and indents what it prints. */
function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Finds what failed with an error: by its address, or else by words that only one call was answered with. */
function originFinder({ records, plan, run, isLive }: RunView): (error: Diagnostic) => Origin | undefined {
  const calls = callsOf(records).filter(
    (call) => !call.discarded && ['failed', 'in-doubt', 'not-sent'].includes(statusOf(call, isLive)),
  );
  const tasks = tasksOf(records, plan, run.head.job.tapped).filter(({ outcome }) => outcome === 'failed');
  const callWithWords = (error: Diagnostic): number | undefined => {
    const isSame = ({ summary, detail = '' }: Diagnostic): boolean =>
      squeezed(summary + detail) === squeezed(error.summary + (error.detail ?? ''));
    const [only, another] = calls.filter(({ rest }) =>
      rest.some((record) => record.type === 'CallFailed' && record.diagnostics?.some(isSame)),
    );
    return another ? undefined : only?.start.call;
  };
  return (error) => {
    const { address } = error;
    const task = tasks.findLast((each) => (each.error ? each.error === error : each.subject === address));
    if (task) return { task: task.first };
    const named =
      address === undefined ? undefined : calls.findLast(({ start }) => start.address === address);
    return { call: named?.start.call ?? callWithWords(error) };
  };
}

/** The engine keeps secrets out of its own diagnostics, but repeats what a provider says as it is. */
export function runDiagnostics(view: RunView): RunDiagnostic[] {
  const unsafe = new Set<string>();
  const validations = new Set<number>();
  for (const record of view.knowsVariables ? [] : view.records) {
    // Validation runs before variables have values.
    if (record.type === 'CallStarted' && record.method.startsWith('Validate')) validations.add(record.call);
    if (!('diagnostics' in record) || validations.has(record.call)) continue;
    for (const { summary } of record.diagnostics ?? []) unsafe.add(squeezed(summary));
  }
  let originOf: ReturnType<typeof originFinder> | undefined;
  return view.records
    .filter((record) => record.type === 'EngineDiagnosed')
    .slice(0, MAX_DIAGNOSTICS)
    .map(({ diagnostic }) => {
      // Without the tap, whatever is about a resource or a provider may be the provider's own words.
      const isUnheard = !view.run.head.job.tapped && !view.knowsVariables && diagnostic.address !== undefined;
      const isUnsafe =
        isUnheard || [...unsafe].some((summary) => summary.startsWith(squeezed(diagnostic.summary)));
      const shown = view.diagnostic(
        isUnsafe ? { ...diagnostic, summary: REDACTED, detail: undefined } : diagnostic,
      );
      if (diagnostic.severity !== 'error') return shown;
      originOf ??= originFinder(view);
      return { ...shown, ...originOf(diagnostic) };
    });
}
