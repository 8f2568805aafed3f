import type { JsonValue } from '#core';
import type { FieldPath } from '../values/field-path.js';

/** The source address of the provider inside the engine, which has `terraform_data`. */
export const BUILT_IN_PROVIDER = 'terraform.io/builtin/terraform';

/** The engine's actions, a replacement's two as one. Others that it may add are joined with `+`. */
export type PlanAction =
  'no-op' | 'create' | 'read' | 'update' | 'delete' | 'replace' | 'forget' | (string & {});

export interface PlannedValues {
  readonly action: PlanAction;
  readonly before: JsonValue;
  /** What is unknown is left out of an object, and is null in a list. */
  readonly after: JsonValue;
  readonly unknown: readonly FieldPath[];
  readonly beforeSensitive: readonly FieldPath[];
  readonly afterSensitive: readonly FieldPath[];
}

export interface ResourceChange extends PlannedValues {
  readonly address: string;
  readonly deposed?: string;
  readonly mode: string;
  readonly type: string;
  /** The provider's source address. */
  readonly provider: string;
  readonly createBeforeDestroy: boolean;
  /** The engine's word, such as `replace_because_tainted` or `delete_because_count_index`. */
  readonly reason?: string;
  readonly replacePaths: readonly FieldPath[];
  readonly movedFrom?: string;
  /** An import by identity has no id. */
  readonly importing?: { readonly id?: string };
}

export interface OutputChange extends PlannedValues {
  readonly name: string;
}

/** A call of an `action` block, which Terraform has from version 1.14. */
export interface ActionInvocation {
  readonly address: string;
  /** The instance whose lifecycle calls it; absent for `-invoke`. */
  readonly triggeredBy?: string;
  /** Such as `AfterCreate`. */
  readonly event?: string;
  readonly config: JsonValue;
  readonly unknown: readonly FieldPath[];
}

export interface PlanVariable {
  readonly name: string;
  readonly value: JsonValue;
  readonly sensitive: boolean;
}

/** An object of the refreshed state that the plan starts from, data sources included. */
export interface PriorObject {
  readonly address: string;
  readonly deposed?: string;
  readonly mode: string;
  readonly type: string;
  /** The provider's source address. */
  readonly provider: string;
  readonly values: JsonValue;
  readonly sensitive: readonly FieldPath[];
}

export interface ConfiguredResource {
  /** With its modules, and without any keys. */
  readonly address: string;
  /** Their types. The JSON does not say which run on destruction. */
  readonly provisioners: readonly string[];
}

export interface ModuleCall {
  /** Such as `module.a.module.b`. */
  readonly address: string;
  /** As it is written, so it may hold a credential. */
  readonly source?: string;
  readonly versionConstraint?: string;
}

/** What `show -json` says of a saved plan. */
export interface Plan {
  readonly errored: boolean;
  /** Whether the engine would ask before applying it. Only Terraform says, from version 1.8. */
  readonly applyable?: boolean | undefined;
  readonly changes: readonly ResourceChange[];
  /** Changes made outside the engine; a vanished object is a `delete`. */
  readonly drift: readonly ResourceChange[];
  readonly outputs: readonly OutputChange[];
  readonly actions: readonly ActionInvocation[];
  readonly variables: readonly PlanVariable[];
  readonly prior: readonly PriorObject[];
  readonly resources: readonly ConfiguredResource[];
  readonly moduleCalls: readonly ModuleCall[];
  /** The defaults of sensitive variables in every module, and the constants that module calls pass to them. */
  readonly sensitiveLiterals: readonly PlanVariable[];
  /** Every value that the plan marks as sensitive, wherever it stands. */
  readonly secrets: readonly JsonValue[];
}

/** OpenTofu lists an ephemeral resource as `open`. */
const CHANGES_NOTHING = new Set(['no-op', 'open']);

export function isChange({ action }: Pick<PlannedValues, 'action'>): boolean {
  return !CHANGES_NOTHING.has(action);
}

/** Whether applying the plan needs an approval. */
export function proposesChanges(
  { applyable, changes, outputs, drift }: Plan,
  isRefreshOnly: boolean,
): boolean {
  return (
    applyable ??
    ([...changes, ...outputs].some(isChange) ||
      changes.some(({ movedFrom, importing }) => movedFrom ?? importing) ||
      (isRefreshOnly && drift.length > 0))
  );
}

/** The steps of a change, in their order. */
export function actionsOf({ action, createBeforeDestroy }: ResourceChange): string[] {
  if (action !== 'replace') return action.split('+');
  return createBeforeDestroy ? ['create', 'delete'] : ['delete', 'create'];
}
