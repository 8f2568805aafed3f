import { LedgerError, type JsonValue } from '#core';
import type { Cure, RuleSubject } from '#recording';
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
import { cure, type CureUse } from '../../rules/values/cure.js';
import { placeholdersIn } from '../../rules/values/placeholders.js';
import type { Call, Interceptor } from '../call.js';
import { recordedValue } from '../recording/recorded-value.js';
import { subjectOfCall, type RuleContext } from './context.js';

/** The values that a top-level attribute of an object has had, newest first, as state files hold them. */
export type AttributeHistory = (address: string, attribute: string) => AsyncIterable<JsonValue>;

interface Cured {
  readonly value: PluginValue;
  readonly uses: readonly CureUse[];
}

const ANSWER_FIELDS: Readonly<Partial<Record<Call['method'], ValueField>>> = {
  UpgradeResourceState: 'upgradedState',
  ReadResource: 'newState',
  ApplyResourceChange: 'newState',
};
/** With `[*]`, one rule can be used thousands of times in an object. */
const MAX_RECORDED_USES = 100;

const placeholderCures = (cures: readonly Cure[]): Cure[] =>
  cures.filter((entry) => entry.rule === 'write_only' && entry.placeholder !== undefined);

function cureAgain(earlier: Cured, known: PluginValue, cures: readonly Cure[]): Cured {
  const { value, uses } = cure(known, earlier.value, cures);
  return { value, uses: [...earlier.uses, ...uses] };
}

function cureAnswer(call: Call, response: ProtoMessage, answer: PluginValue, cures: readonly Cure[]): Cured {
  if (call.method === 'ReadResource') return cure(call.requestValue('currentState'), answer, cures);
  const prior = call.requestValue('priorState');
  // What a failed update was to write may never have arrived, so the next plan must write it again.
  if (prior !== null && hasErrors(call.method, response)) return cure(prior, answer, cures);
  // A value that the provider made itself is unknown in the plan, and only the prior state has it.
  return cureAgain(cure(call.requestValue('plannedState'), answer, cures), prior, placeholderCures(cures));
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

/** Goes back through an object's history until each placeholder in it has given way to what was there before. */
async function restore(
  call: Call,
  stored: PluginValue,
  cures: readonly Cure[],
  history: AttributeHistory,
): Promise<Cured> {
  const { schema, target } = call;
  let restored: Cured = { value: stored, uses: [] };
  if (!schema || target.address === undefined || target.deposed !== undefined) return restored;
  const masked = (): Set<string> =>
    new Set(placeholdersIn(restored.value, cures).map(([name]) => String(name)));

  for (const attribute of masked()) {
    const relevant = cures.filter(({ path }) => path[0] === attribute);
    // The unordered rules say how to pair the items of a list.
    const restoring = [...placeholderCures(relevant), ...relevant.filter(({ rule }) => rule === 'unordered')];
    for await (const json of history(target.address, attribute)) {
      const older = olderValue(schema, attribute, json);
      if (older === undefined) break;
      restored = cureAgain(restored, withValueAt(stored, [attribute], older), restoring);
      if (!masked().has(attribute)) break;
    }
  }
  return restored;
}

/**
 * Applies `write_only` and `unordered` to what providers say about objects. A placeholder that is already in
 * the state is replaced as the engine loads the object, which it does even with `-refresh=false`.
 */
export function curing(
  curesFor: (subject: RuleSubject) => Cure[],
  history: AttributeHistory | undefined,
  { recorder }: RuleContext,
): Interceptor {
  /** A wait reads an object many times on behalf of one call. */
  const recorded = new WeakMap<object, Set<string>>();

  const record = (call: Call, answer: PluginValue, uses: readonly CureUse[]): void => {
    const seen = recorded.get(call.identity) ?? new Set<string>();
    recorded.set(call.identity, seen);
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
    const cures = field && call.operation !== 'delete' ? curesFor(subjectOfCall(call)) : [];
    if (!field || cures.length === 0) return response;

    const answer = call.responseValue(response, field);
    const cured =
      field === 'newState'
        ? cureAnswer(call, response, answer, cures)
        : history && (await restore(call, answer, cures, history));
    if (!cured?.uses.length) return response;
    record(call, answer, cured.uses);
    return call.withResponseValue(response, field, cured.value);
  };
}
