import { getOrAdd, LedgerError, type JsonValue } from '#core';
import type { FieldRule, RuleSubject } from '#recording';
import {
  fromStateJson,
  hasErrors,
  printFieldPath,
  withValueAt,
  type PluginValue,
  type ProtoMessage,
  type Schema,
  type ValueField,
} from '#terraform';
import { applyFieldRules, type RuleUse } from '../../rules/values/apply-field-rules.js';
import { placeholdersIn } from '../../rules/values/placeholders.js';
import type { Call, Interceptor } from '../call.js';
import { recordedValue } from '../recording/recorded-value.js';
import { subjectOfCall, type RuleContext } from './context.js';

/** The values that a top-level attribute of an object has had, newest first, as state files hold them. */
export type AttributeHistory = (address: string, attribute: string) => AsyncIterable<JsonValue>;

interface Corrected {
  readonly value: PluginValue;
  readonly uses: readonly RuleUse[];
}

const ANSWER_FIELDS: Readonly<Partial<Record<Call['method'], ValueField>>> = {
  UpgradeResourceState: 'upgradedState',
  ReadResource: 'newState',
  ApplyResourceChange: 'newState',
};
/** With `[*]`, one rule can be used thousands of times in an object. */
const MAX_RECORDED_USES = 100;

const placeholderRules = (fieldRules: readonly FieldRule[]): FieldRule[] =>
  fieldRules.filter((entry) => entry.rule === 'write_only' && entry.placeholder !== undefined);

function applyAgain(earlier: Corrected, known: PluginValue, fieldRules: readonly FieldRule[]): Corrected {
  const { value, uses } = applyFieldRules(known, earlier.value, fieldRules);
  return { value, uses: [...earlier.uses, ...uses] };
}

function applyToAnswer(
  call: Call,
  response: ProtoMessage,
  answer: PluginValue,
  fieldRules: readonly FieldRule[],
): Corrected {
  if (call.method === 'ReadResource')
    return applyFieldRules(call.requestValue('currentState'), answer, fieldRules);
  const prior = call.requestValue('priorState');
  // What a failed update was to write may never have arrived, so the next plan must write it again.
  if (prior !== null && hasErrors(call.method, response)) return applyFieldRules(prior, answer, fieldRules);
  // A value that the provider made itself is unknown in the plan, and only the prior state has it.
  return applyAgain(
    applyFieldRules(call.requestValue('plannedState'), answer, fieldRules),
    prior,
    placeholderRules(fieldRules),
  );
}

/** Undefined for a value from before a change of the schema. */
function olderValue(schema: Schema, attribute: string, json: JsonValue): PluginValue | undefined {
  try {
    return fromStateJson(json, schema.attributes.get(attribute)?.type ?? 'dynamic');
  } catch (error) {
    if (error instanceof LedgerError) return undefined;
    throw error;
  }
}

/** Goes back through an object's history until it has an earlier value for each placeholder. */
async function restore(
  call: Call,
  stored: PluginValue,
  fieldRules: readonly FieldRule[],
  history: AttributeHistory,
): Promise<Corrected> {
  const { schema, target } = call;
  let restored: Corrected = { value: stored, uses: [] };
  if (!schema || target.address === undefined || target.deposed !== undefined) return restored;
  const masked = (): Set<string> =>
    new Set(placeholdersIn(restored.value, fieldRules).map(([name]) => String(name)));

  for (const attribute of masked()) {
    const relevant = fieldRules.filter(({ path }) => path[0] === attribute);
    // The unordered rules say how to pair the items of a list.
    const restoring = [...placeholderRules(relevant), ...relevant.filter(({ rule }) => rule === 'unordered')];
    for await (const json of history(target.address, attribute)) {
      const older = olderValue(schema, attribute, json);
      if (older === undefined) break;
      restored = applyAgain(restored, withValueAt(stored, [attribute], older), restoring);
      if (!masked().has(attribute)) break;
    }
  }
  return restored;
}

/**
 * Applies `write_only` and `unordered` to what providers say about objects. A placeholder that is already in
 * the state is replaced as the engine loads the object, which it does even with `-refresh=false`.
 */
export function applyingFieldRules(
  fieldRulesFor: (subject: RuleSubject) => FieldRule[],
  history: AttributeHistory | undefined,
  { recorder }: RuleContext,
): Interceptor {
  /** A wait reads an object many times on behalf of one call. */
  const recorded = new WeakMap<object, Set<string>>();

  const record = (call: Call, answer: PluginValue, uses: readonly RuleUse[]): void => {
    const seen = getOrAdd(recorded, call.identity, () => new Set());
    let original = call.schema && recordedValue(call.schema, answer);
    for (const { rule, path: steps } of uses) {
      const path = printFieldPath(steps);
      if (seen.has(`${rule} ${path}`) || seen.size >= MAX_RECORDED_USES) continue;
      seen.add(`${rule} ${path}`);
      recorder.note(call, { type: 'RuleApplied', rule, path, original });
      original = undefined;
    }
  };

  return async (call, next) => {
    const response = await next(call);
    const field = ANSWER_FIELDS[call.method];
    const fieldRules = field && call.operation !== 'delete' ? fieldRulesFor(subjectOfCall(call)) : [];
    if (!field || fieldRules.length === 0) return response;

    const answer = call.responseValue(response, field);
    const corrected =
      field === 'newState'
        ? applyToAnswer(call, response, answer, fieldRules)
        : history && (await restore(call, answer, fieldRules, history));
    if (!corrected?.uses.length) return response;
    record(call, answer, corrected.uses);
    return call.withResponseValue(response, field, corrected.value);
  };
}
