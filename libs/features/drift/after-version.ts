import { jsonEqual, type JsonValue } from '#core';
import { readRevisionPair, revisionInVersion } from '#features/history';
import { APPLY_OPERATION, POSSIBLE_APPLIES, type Derivation, type VersionEvent } from '#features/states';
import { childAt } from '#terraform';
import { DriftChanges, isRealDrift, type DriftEvents } from './changes.js';
import { isAbsorbed } from './domain/absorption.js';
import type { DetectedDrift } from './domain/events.js';
import { isAlike, judgeDrift, realAttributes } from './domain/judge.js';
import { openFindings } from './findings.js';

/**
 * Whether a version shows the old values again. Any third value leaves the finding to the next look, since a plain
 * apply does not tell whether it set that or only found it.
 */
function isPutBack(finding: DetectedDrift, before: JsonValue, after: JsonValue): boolean {
  if (finding.after === null) return !jsonEqual(before, after);
  const names = realAttributes(judgeDrift(finding));
  const isAsExpected = (object: JsonValue): boolean =>
    names.every((name) => isAlike(childAt(finding.before, name), childAt(object, name), finding.unreadables));
  return !finding.planned && !isAsExpected(before) && isAsExpected(after);
}

/** Notes the findings that a version takes into state. Only a harmless one ends by that. */
export async function afterVersion(derivation: Derivation, event: VersionEvent): Promise<DriftEvents> {
  const { tables, ledger, source, facts } = derivation;
  const touched = openFindings(tables, source.state).flatMap((row) => {
    const revision = row.history === null ? undefined : revisionInVersion(tables, row.history, facts.version);
    return revision ? { row, revision } : [];
  });
  if (touched.length === 0) return [];
  // An edit, an import or a rollback changes no real object. A write without a lock does not say what it is.
  const isApply =
    event.type === 'StateWritten' &&
    event.data.intent === 'normal' &&
    POSSIBLE_APPLIES.includes(event.data.operation ?? APPLY_OPERATION);
  const changes = await DriftChanges.open(derivation);
  for (const { row, revision } of touched) {
    const { address } = revision;
    const finding = changes.tracked.get(address)?.finding;
    if (finding?.id !== row.id) continue;
    const pair = await readRevisionPair(tables, ledger, revision);
    const [before = null, after] = [pair.before?.attributes, pair.after?.attributes];
    if (isAbsorbed(finding, before, after))
      changes.end(address, 'absorbed', isRealDrift(finding) || undefined);
    else if (after === undefined || revision.deposed !== '') {
      if (isApply || !isRealDrift(finding)) changes.end(address, 'superseded');
    }
    // A recorded run is judged by its calls.
    else if (isApply && source.runId === undefined && isPutBack(finding, before, after))
      changes.end(address, 'reverted');
  }
  return changes.events();
}
