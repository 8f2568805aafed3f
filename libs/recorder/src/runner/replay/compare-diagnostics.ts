import type { Diagnostic } from '#recording';
import type { EngineDiagnostic } from '../engine/messages.js';
import { wordsOf } from '../engine/printed-diagnostics.js';
import { applyRecords, ranToTheEnd, type RecordedApply } from '../recorded-apply.js';
import { NO_ANSWER } from './answers.js';
import { withoutGenerated } from './compare.js';
import { FAILED_PROVISIONER } from './offline-plan.js';

export interface DiagnosticsComparison {
  readonly reproduced: boolean;
  /** The run's own that came again, and those that did not. */
  readonly repeated: readonly Diagnostic[];
  readonly missing: readonly Diagnostic[];
  /** Without their detail, which has not been redacted. */
  readonly unexpected: readonly Diagnostic[];
}

const PROVISIONER_ERROR = / provisioner error$/;
/** How the engine prints several errors with one summary. */
const FOLDED = /\(and \w+ more similar errors? elsewhere\)/;
const STOPPED = /execution halted|operation cancel|request cancel|not sent to the provider/i;

/** The items of each list that have no partner with the same key in the other. */
function unpaired<A, B>(
  first: readonly A[],
  second: readonly B[],
  keyOf: (item: A | B) => string,
): [A[], B[]] {
  const left = second.map((item) => ({ item, key: keyOf(item) }));
  const alone = first.filter((item) => {
    const key = keyOf(item);
    const index = left.findIndex((other) => other.key === key);
    if (index !== -1) left.splice(index, 1);
    return index === -1;
  });
  return [alone, left.map(({ item }) => item)];
}

export function compareDiagnostics(
  apply: RecordedApply,
  replayed: readonly EngineDiagnostic[],
): DiagnosticsComparison & { isExact: boolean } {
  const isCutShort = !ranToTheEnd(apply);
  const all = apply.records.filter((record) => record.type === 'EngineDiagnosed');
  const ofApply = new Set(applyRecords(apply));
  const recorded = all
    // The run lists the same diagnostics in the same order, redacted.
    .map((record, index) => ({ ...record.diagnostic, record, shown: apply.run.diagnostics[index] }))
    .filter(
      ({ record, summary }) =>
        ofApply.has(record) && !PROVISIONER_ERROR.test(summary) && !(isCutShort && STOPPED.test(summary)),
    );
  const own = replayed.filter(
    (found) =>
      !wordsOf(found).includes(FAILED_PROVISIONER) && !(isCutShort && wordsOf(found).includes(NO_ANSWER)),
  );

  // The engine prints one warning for all that have its summary, and may print only that.
  const folded = new Set(
    recorded.filter((found) => FOLDED.test(wordsOf(found))).map(({ summary }) => summary),
  );
  const isFolded = ({ severity, summary }: Diagnostic): boolean =>
    severity === 'warning' || folded.has(summary);
  const keyOf = (found: Diagnostic): string =>
    `${found.severity} ${isFolded(found) ? found.summary.replace(/\s+/g, ' ') : `${found.address ?? ''} ${wordsOf(found)}`}`;
  const distinct = <T extends Diagnostic>(list: readonly T[]): T[] => [
    ...list.filter((found) => !isFolded(found)),
    ...new Map(list.filter(isFolded).map((found) => [keyOf(found), found])).values(),
  ];

  const inexact = unpaired(distinct(recorded), distinct(own), keyOf);
  const [unrepeated, extra] = unpaired(...inexact, (diagnostic) => withoutGenerated(keyOf(diagnostic)));
  const ofProviders = apply.records.flatMap((record) =>
    'diagnostics' in record ? (record.diagnostics ?? []) : [],
  );
  // The engine reports its providers' errors at its end, which a killed run never reached.
  const wasAnswered = (found: Diagnostic): boolean =>
    ofProviders.some((answered) => wordsOf(answered) === wordsOf(found));
  // A replay never touches another backend, which may warn of its own settings.
  const isOfBackend = (found: Diagnostic): boolean =>
    apply.run.jobs.at(-1)?.mirror !== undefined &&
    found.severity === 'warning' &&
    found.address === undefined &&
    (found.location?.block ?? 'terraform') === 'terraform' &&
    !wasAnswered(found);
  const missing = unrepeated.filter((found) => !isOfBackend(found));
  const unexpected = isCutShort ? extra.filter((found) => !wasAnswered(found)) : extra;
  return {
    reproduced: missing.length + unexpected.length === 0,
    isExact: unrepeated.length === inexact[0].length,
    repeated: recorded.filter((found) => !unrepeated.includes(found)).flatMap(({ shown }) => shown ?? []),
    missing: missing.flatMap(({ shown }) => shown ?? []),
    unexpected: unexpected.map(({ severity, summary, address, range }) => ({
      ...{ severity, address },
      summary: ofProviders.some((found) => summary.includes(found.summary))
        ? "(one of the provider's messages)"
        : summary,
      detail: range && `on ${range.filename} line ${range.start.line}`,
    })),
  };
}
