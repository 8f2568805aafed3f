import { isJsonObject, LedgerError, ownValue, parseJson, type JsonObject, type JsonValue } from '#core';
import type { FieldPath } from '../values/field-path.js';
import { valueAt } from '../values/walk.js';
import type {
  ActionInvocation,
  ConfiguredResource,
  ModuleCall,
  Plan,
  PlannedValues,
  PlanVariable,
  PriorObject,
  ResourceChange,
} from './plan.js';

type Field = JsonValue | undefined;

const object = (value: Field): JsonObject => (isJsonObject(value) ? value : {});
const list = (value: Field): JsonValue[] => (Array.isArray(value) ? value : []);
const objects = (value: Field): JsonObject[] => list(value).filter(isJsonObject);
const members = (value: Field): [string, JsonObject][] =>
  Object.entries(object(value)).map(([name, member]) => [name, object(member)]);
const text = (value: Field): string | undefined => (typeof value === 'string' ? value : undefined);
const path = (value: Field): FieldPath =>
  list(value).filter((step) => typeof step === 'string' || typeof step === 'number');

export function readPlan(json: string): Plan {
  const plan = parsePlan(json);
  const root = object(object(plan.configuration).root_module);
  const contents = {
    changes: objects(plan.resource_changes).map(resourceChange),
    drift: objects(plan.resource_drift).map(resourceChange),
    outputs: members(plan.output_changes).map(([name, change]) => ({ name, ...plannedValues(change) })),
    variables: variablesOf(plan, root),
    prior: priorObjects(object(object(object(plan.prior_state).values).root_module)),
    sensitiveLiterals: sensitiveLiterals(root),
  };
  return {
    errored: plan.errored === true,
    applyable: typeof plan.applyable === 'boolean' ? plan.applyable : undefined,
    ...contents,
    actions: objects(plan.action_invocations).map(actionInvocation),
    resources: configuredResources(root, ''),
    moduleCalls: moduleCalls(root, ''),
    secrets: markedValues(contents).filter((value) => value !== null),
  };
}

function parsePlan(json: string): JsonObject {
  let plan: JsonObject = {};
  try {
    plan = object(parseJson(json));
  } catch {
    // Reported below.
  }
  const isPlan = ['planned_values', 'resource_changes', 'errored'].some((name) => name in plan);
  const format = text(plan.format_version);
  if (!isPlan || format === undefined) {
    throw new LedgerError('invalid', 'bad_plan', 'This is not the JSON of a plan.', {
      remedy: 'Give the whole output of "show -json" for a saved plan.',
    });
  }
  if (!/^[01]\./.test(format)) {
    throw new LedgerError('invalid', 'bad_plan', 'The plan is in a newer JSON format than version 1.', {
      remedy: 'Upgrade tfledger.',
    });
  }
  return plan;
}

/** The paths to the `true` leaves of a tree of marks. */
function markedPaths(marks: Field): FieldPath[] {
  if (marks === true) return [[]];
  const children = Array.isArray(marks) ? [...marks.entries()] : Object.entries(object(marks));
  return children.flatMap(([step, child]) => markedPaths(child).map((rest) => [step, ...rest]));
}

function plannedValues(change: JsonObject): PlannedValues {
  const actions = list(change.actions).map(text).join('+');
  return {
    action: actions === 'delete+create' || actions === 'create+delete' ? 'replace' : actions,
    before: change.before ?? null,
    after: change.after ?? null,
    unknown: markedPaths(change.after_unknown),
    beforeSensitive: markedPaths(change.before_sensitive),
    afterSensitive: markedPaths(change.after_sensitive),
  };
}

function resourceChange(resource: JsonObject): ResourceChange {
  const change = object(resource.change);
  const actions = list(change.actions);
  return {
    address: text(resource.address) ?? '',
    deposed: text(resource.deposed),
    mode: text(resource.mode) ?? 'managed',
    type: text(resource.type) ?? '',
    provider: text(resource.provider_name) ?? '',
    ...plannedValues(change),
    createBeforeDestroy: actions[0] === 'create' && actions[1] === 'delete',
    reason: text(resource.action_reason),
    replacePaths: list(change.replace_paths).map(path),
    movedFrom: resource.previous_address === resource.address ? undefined : text(resource.previous_address),
    importing: isJsonObject(change.importing) ? { id: text(change.importing.id) } : undefined,
  };
}

function actionInvocation(action: JsonObject): ActionInvocation {
  const trigger = object(action.lifecycle_action_trigger);
  return {
    address: text(action.address) ?? '',
    triggeredBy: text(trigger.triggering_resource_address),
    event: text(trigger.action_trigger_event),
    config: action.config_values ?? null,
    unknown: markedPaths(action.config_unknown),
  };
}

function variablesOf(plan: JsonObject, root: JsonObject): PlanVariable[] {
  return members(plan.variables).map(([name, { value }]) => ({
    name,
    value: value ?? null,
    sensitive: object(ownValue(object(root.variables), name)).sensitive === true,
  }));
}

function priorObjects(module: JsonObject): PriorObject[] {
  const own = objects(module.resources).map((resource) => ({
    address: text(resource.address) ?? '',
    deposed: text(resource.deposed_key),
    mode: text(resource.mode) ?? 'managed',
    type: text(resource.type) ?? '',
    provider: text(resource.provider_name) ?? '',
    values: resource.values ?? null,
    sensitive: markedPaths(resource.sensitive_values),
  }));
  return [...own, ...objects(module.child_modules).flatMap(priorObjects)];
}

function configuredResources(module: JsonObject, prefix: string): ConfiguredResource[] {
  const own = objects(module.resources).map((resource) => ({
    address: prefix + (text(resource.address) ?? ''),
    provisioners: objects(resource.provisioners).map((provisioner) => text(provisioner.type) ?? ''),
  }));
  const inner = members(module.module_calls).flatMap(([name, call]) =>
    configuredResources(object(call.module), `${prefix}module.${name}.`),
  );
  return [...own, ...inner];
}

function moduleCalls(module: JsonObject, prefix: string): ModuleCall[] {
  return members(module.module_calls).flatMap(([name, call]) => [
    {
      address: `${prefix}module.${name}`,
      source: text(call.source),
      versionConstraint: text(call.version_constraint),
    },
    ...moduleCalls(object(call.module), `${prefix}module.${name}.`),
  ]);
}

function markedValues(
  plan: Pick<Plan, 'changes' | 'drift' | 'outputs' | 'variables' | 'prior' | 'sensitiveLiterals'>,
): JsonValue[] {
  const at = (value: JsonValue, paths: readonly FieldPath[]): JsonValue[] =>
    paths.map((steps) => valueAt(value, steps) ?? null);
  return [
    ...[...plan.changes, ...plan.drift, ...plan.outputs].flatMap((change) => [
      ...at(change.before, change.beforeSensitive),
      ...at(change.after, change.afterSensitive),
    ]),
    ...plan.prior.flatMap((prior) => at(prior.values, prior.sensitive)),
    ...[...plan.variables, ...plan.sensitiveLiterals]
      .filter(({ sensitive }) => sensitive)
      .map(({ value }) => value),
  ];
}

function sensitiveLiterals(module: JsonObject, args: JsonObject = {}): PlanVariable[] {
  const own = members(module.variables)
    .filter(([, variable]) => variable.sensitive === true)
    .flatMap(([name, variable]) =>
      [variable.default, object(ownValue(args, name)).constant_value].map((value = null) => ({
        name,
        value,
        sensitive: true,
      })),
    );
  const inner = members(module.module_calls).flatMap(([, call]) =>
    sensitiveLiterals(object(call.module), object(call.expressions)),
  );
  return [...own, ...inner];
}
