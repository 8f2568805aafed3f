import { isJsonObject, jsonEqual, type JsonValue } from '#core';
import {
  canonicalJson,
  childAt,
  isEmptyValue,
  parsePathPattern,
  unorderedText,
  valueAt,
  type ResourceChange,
} from '#terraform';
import { settings, takesValue, type Configured } from './configuration.js';
import type { Baseline, DetectedDrift, FindingEnding, Observation } from './events.js';
import { attributesOf, isAlike, isReal, judgeDrift, overallKind, realAttributes } from './judge.js';
import { rebase } from './rebase.js';

/** What is remembered of an object from earlier looks. */
export interface Tracked {
  readonly finding?: DetectedDrift;
  readonly baseline?: Baseline;
}

/** One look at a real object. */
export interface Look extends Pick<
  Observation,
  'address' | 'type' | 'beforeMarks' | 'afterMarks' | 'unreadables' | 'harmless'
> {
  /** What state held when the run began. */
  readonly stored: JsonValue;
  /** Null when the object is gone. */
  readonly real: JsonValue;
  /** Set when an apply has just run. */
  readonly applied?: {
    /** The real object just before; null for one that the apply made. */
    readonly from: JsonValue;
    readonly stored: JsonValue;
    readonly version: number;
    /** The change that it made, if that succeeded and `real` is a read-back. */
    readonly readBackOf?: ResourceChange;
  };
  /** Set when the configuration's word counts. */
  readonly configured?: Configured;
  /** The object's change in a normal plan that counts. */
  readonly planned?: ResourceChange;
}

export interface Verdict {
  readonly observation?: Observation;
  /** How the open finding ends if no real change is left. */
  readonly ending: FindingEnding;
  readonly baseline: Baseline;
}

/** Nearly every apply saves its refresh, so few changes to one attribute wait for state at a time. */
const MAX_CAUSES = 10;

const isSame = (a: JsonValue | undefined, b: JsonValue | undefined): boolean =>
  unorderedText(a) === unorderedText(b);
const attribute = (object: JsonValue, name: string): JsonValue => childAt(object, name) ?? null;

function withAttributes(object: JsonValue, from: JsonValue, names: readonly string[]): JsonValue {
  return {
    ...(isJsonObject(object) && object),
    ...Object.fromEntries(names.map((name) => [name, attribute(from, name)])),
  };
}

/** Equal for repeats: real differences by their values, harmless ones only by their kind. */
export function signatureOf(observation: Observation): string {
  const judgements = judgeDrift(observation);
  const real = judgements.filter(({ kind }) => isReal(kind));
  const differences =
    real.length > 0
      ? canonicalJson(real.map(({ path }) => [[...path], unorderedText(valueAt(observation.after, path))]))
      : overallKind(judgements);
  return observation.recurring ? `perpetual ${differences}` : differences;
}

/** The parts of a baseline that still hold. A read-back may have come before the API had caught up with the apply. */
function standing({ attributes, unsettled }: Baseline, { stored, real }: Look): Baseline['attributes'] {
  const hasSettled = (name: string): boolean =>
    unsettled.some((one) => one.name === name) && isSame(attribute(real, name), attribute(stored, name));
  return attributes.filter((one) => isSame(one.stored, attribute(stored, one.name)) && !hasSettled(one.name));
}

/** The state's object with the side effects of our own applies, and without the changes of an open finding. */
function expectedOf(look: Look, held: Baseline['attributes'], finding: DetectedDrift | undefined): JsonValue {
  const values = Object.fromEntries(held.map(({ name, value }) => [name, value]));
  const expected = withAttributes(look.stored, values, Object.keys(values));
  if (!finding || finding.planned) return expected;
  if (finding.after !== null)
    return withAttributes(expected, finding.before, realAttributes(judgeDrift(finding)));
  // An object that seemed gone may be back, and that finding took over what was expected of it.
  return jsonEqual(attribute(finding.before, 'id'), attribute(look.stored, 'id')) ? finding.before : expected;
}

function unsettledAfter(
  { real, applied, unreadables }: Look,
  earlier: Baseline['unsettled'],
): Baseline['unsettled'] {
  const change = applied?.readBackOf;
  if (!change) return earlier.filter(({ name, read }) => isAlike(read, attribute(real, name), unreadables));
  return settings(change)
    .map((name) => ({ name, wanted: attribute(change.after, name), read: attribute(real, name) }))
    .filter(({ wanted, read }) => !isEmptyValue(wanted) && !jsonEqual(wanted, read));
}

/** Nothing changed outside, yet the plan sets again what the last apply set in vain. */
function perpetualDiff(look: Look, unsettled: Baseline['unsettled']): Observation | undefined {
  const { planned, address, type, unreadables } = look;
  const recurring = (planned ? settings(planned) : []).filter((name) =>
    unsettled.some((one) => one.name === name && isSame(one.wanted, attribute(planned?.after ?? null, name))),
  );
  if (!planned || recurring.length === 0) return undefined;
  const [before, after] = [planned.after, planned.before].map((side) => withAttributes({}, side, recurring));
  const marks = { beforeMarks: planned.afterSensitive, afterMarks: planned.beforeSensitive };
  return {
    address,
    type,
    before: before ?? null,
    after: after ?? null,
    ...marks,
    unreadables,
    planned: true,
    recurring,
  };
}

function endingOf(
  finding: DetectedDrift | undefined,
  { real, applied }: Look,
  taken: readonly string[],
): FindingEnding {
  const names = finding && finding.after !== null ? realAttributes(judgeDrift(finding)) : [];
  const isAs = (side: JsonValue): boolean =>
    names.every((name) => isSame(attribute(side, name), attribute(real, name)));
  if (!finding || isAs(finding.before)) return 'reverted';
  // Unless the configuration took the value, a new rule has made it harmless.
  if (isAs(finding.after)) return taken.length > 0 ? 'absorbed' : 'superseded';
  return applied || taken.length > 0 ? 'superseded' : 'reverted';
}

interface Known {
  readonly held: Baseline['attributes'];
  /** The attributes that have really drifted now. */
  readonly drifted: readonly string[];
  readonly finding?: DetectedDrift;
}

function differencesFromState(
  { stored, real, applied }: Look,
  expected: JsonValue,
  { held, drifted, finding }: Known,
): Baseline['attributes'] {
  return Object.keys(isJsonObject(expected) ? expected : {}).flatMap((name) => {
    const [value, inState, after] = [
      attribute(expected, name),
      attribute(applied?.stored ?? stored, name),
      attribute(real, name),
    ];
    const earlier = held.find((one) => one.name === name && isSame(one.stored, inState));
    if (earlier && isSame(earlier.value, value)) return earlier;
    if (applied ? jsonEqual(value, inState) : isSame(value, inState)) return [];
    const before = applied?.from ? attribute(applied.from, name) : inState;
    const isOurs = applied && !isSame(before, after);
    // An open finding itself remembers what was expected.
    if (drifted.includes(name) && !isOurs) return [];
    const cause = isOurs ? { version: applied.version } : !applied && finding && { finding: finding.id };
    const causes = [...(earlier?.causes ?? []), ...(cause ? [{ ...cause, before, after }] : [])];
    return { name, stored: inState, value, causes: causes.slice(-MAX_CAUSES) };
  });
}

export const NO_BASELINE: Baseline = { attributes: [], unsettled: [], marks: [] };

/** Compares a real object with what is expected of it, and says what to expect from now on. */
export function observe(look: Look, { finding, baseline = NO_BASELINE }: Tracked): Verdict {
  const { address, type, stored, real, applied, configured, unreadables } = look;
  const beforeMarks = [...look.beforeMarks, ...baseline.marks, ...(finding?.beforeMarks ?? [])];
  const seen = (before: JsonValue, harmless = look.harmless): Observation => ({
    ...{ address, type, before, after: real, unreadables, harmless },
    beforeMarks: [...new Map(beforeMarks.map((path) => [canonicalJson([...path]), path])).values()],
    afterMarks: look.afterMarks,
  });
  const held = standing(baseline, look);
  let expected = expectedOf(look, held, finding);
  if (real === null) {
    const isAccepted = baseline.gone !== undefined && jsonEqual(baseline.gone.id, attribute(stored, 'id'));
    return { observation: isAccepted ? undefined : seen(expected, []), ending: 'reverted', baseline };
  }

  if (applied) expected = applied.from === null ? real : (rebase(expected, applied.from, real) ?? null);
  const found = judgeDrift(seen(expected));
  const taken = realAttributes(found).filter((name) =>
    found.every(
      (one) => one.path[0] !== name || !isReal(one.kind) || (configured && takesValue(configured, real, one)),
    ),
  );
  const drifted = realAttributes(found).filter((name) => !taken.includes(name));
  const unsettled = unsettledAfter(look, baseline.unsettled);
  const isUnsettled = (name: string): boolean => unsettled.some((one) => one.name === name);
  // An apply has saved its refresh, so of the harmless differences only those that it tried to mend remain.
  const remaining = [
    ...drifted,
    ...attributesOf(found).filter((name) => !taken.includes(name) && isUnsettled(name)),
  ];
  expected = applied ? withAttributes(real, expected, remaining) : withAttributes(expected, real, taken);

  const judgements = judgeDrift(seen(expected));
  const recurring = attributesOf(judgements).filter(isUnsettled);
  const harmless = look.harmless?.filter(({ path }) =>
    attributesOf(judgements).some((name) => path === '' || parsePathPattern(path)[0] === name),
  );
  const drift =
    judgements.length > 0
      ? { ...seen(expected, harmless), recurring: recurring.length > 0 ? recurring : undefined }
      : undefined;
  const observation =
    drifted.length > 0 || drift?.recurring ? drift : (perpetualDiff(look, unsettled) ?? drift);

  const attributes = differencesFromState(look, expected, { held, drifted, finding });
  const marks = attributes.length > 0 ? look.afterMarks : [];
  return { observation, ending: endingOf(finding, look, taken), baseline: { attributes, unsettled, marks } };
}

/** The baseline once someone has said that a finding's changes may stay. */
export function accepting(
  finding: DetectedDrift,
  stored: JsonValue,
  baseline: Baseline = NO_BASELINE,
): Baseline {
  if (finding.after === null)
    return { ...baseline, gone: { id: attribute(stored, 'id'), finding: finding.id } };
  const names = attributesOf(judgeDrift(finding));
  const accepted = names
    .map((name) => {
      const [inState, after] = [attribute(stored, name), attribute(finding.after, name)];
      const earlier = baseline.attributes.find((one) => one.name === name && isSame(one.stored, inState));
      const cause = { finding: finding.id, before: attribute(finding.before, name), after };
      return {
        name,
        stored: inState,
        value: after,
        causes: [...(earlier?.causes ?? []), cause].slice(-MAX_CAUSES),
      };
    })
    .filter((one) => !jsonEqual(one.stored, one.value));
  return {
    attributes: [...baseline.attributes.filter(({ name }) => !names.includes(name)), ...accepted],
    unsettled: baseline.unsettled.filter(({ name }) => !names.includes(name)),
    marks: [...baseline.marks, ...finding.afterMarks],
  };
}
