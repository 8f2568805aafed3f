import type { FieldChange, FieldContext, RunChange, RunOutputChange, RunPlan } from '#client';
import { inWords, objectName } from '../../ui/format.js';

export interface PlanCard {
  readonly action: string;
  /** All that it counts as in a filter. An update may be a move too. */
  readonly kinds: readonly string[];
  readonly name: string;
  readonly remarks: readonly string[];
  readonly fields: readonly FieldChange[];
  /** The fields that are known only after apply, each with its old value if it has one. */
  readonly unknown: readonly FieldChange[];
  readonly context: readonly FieldContext[];
}

const NO_VALUES = { fields: [], unknown: [], context: [] };

const present = (items: readonly (string | false | undefined)[]): string[] =>
  items.flatMap((item) => item || []);

function unknownOf({ unknown, unknownBefore = [] }: RunChange | RunOutputChange): FieldChange[] {
  return unknown.map((path) => unknownBefore.find((field) => field.path === path) ?? { path });
}

/** The engine's reason for forgetting an object begins with "delete". */
function actionInWords({ action, reason }: RunChange): string | undefined {
  if (action === 'no-op') return undefined;
  return action === 'forget'
    ? 'forgotten: it leaves the state, and is not destroyed'
    : inWords(reason ?? action);
}

export function cardOfChange(change: RunChange): PlanCard {
  const {
    action,
    replacePaths,
    movedFrom,
    importing,
    importId,
    createBeforeDestroy,
    fields,
    context = [],
  } = change;
  const kinds = present([action !== 'no-op' && action, importing && 'import', movedFrom && 'move']);
  const remarks = present([
    actionInWords(change),
    replacePaths.length > 0 && `forced by ${replacePaths.join(', ')}`,
    action === 'replace' &&
      (createBeforeDestroy ? 'creates before it destroys' : 'destroys before it creates'),
    movedFrom && `moved from ${movedFrom}`,
    importing && (importId ? `imported from ${importId}` : 'imported'),
    change.provisioners && `has provisioners, which no plan shows: ${change.provisioners.join(', ')}`,
  ]);
  const values = action === 'forget' ? NO_VALUES : { fields, unknown: unknownOf(change), context };
  return { action: kinds[0] ?? action, kinds, name: objectName(change), remarks, ...values };
}

export function cardOfOutput(output: RunOutputChange): PlanCard {
  const { name, action, fields } = output;
  const values = { fields, unknown: unknownOf(output), context: [] };
  return { action, kinds: ['output'], name: `output.${name}`, remarks: [action], ...values };
}

/** What a plan does besides changing objects and outputs. */
export function otherCards({ actions, drift }: RunPlan): PlanCard[] {
  return [
    ...actions.map(({ address, triggeredBy }) => ({
      action: 'invoke',
      name: address,
      remarks: present(['invoke', triggeredBy && `triggered by ${triggeredBy}`]),
    })),
    ...drift.map((object) => ({
      action: 'refresh',
      name: objectName(object),
      remarks: ['refresh', object.action === 'delete' ? 'gone' : 'differs from state'],
    })),
  ].map((card) => ({ ...card, kinds: [card.action], ...NO_VALUES }));
}
