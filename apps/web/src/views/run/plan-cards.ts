import type { FieldChange, RunChange, RunPlan } from '#client';
import { inWords, objectName } from '../../ui/format.js';

export interface PlanCard {
  readonly action: string;
  readonly name: string;
  readonly remark?: string;
  readonly changes: readonly FieldChange[];
  readonly unknown?: readonly string[];
}

export function cardOfChange(change: RunChange): PlanCard {
  const { action, reason, replacePaths, movedFrom, importing, fields, unknown } = change;
  const remarks = [
    inWords(reason ?? action),
    replacePaths.length > 0 && `forced by ${replacePaths.join(', ')}`,
    movedFrom && `moved from ${movedFrom}`,
    importing && 'imported',
  ];
  return {
    action,
    name: objectName(change),
    remark: remarks.filter(Boolean).join(' · '),
    changes: fields,
    unknown,
  };
}

/** What a plan does besides changing objects. */
export function otherCards({ outputs, actions, drift }: RunPlan): PlanCard[] {
  return [
    ...outputs.map(({ name, action }) => ({ action, name: `output.${name}` })),
    ...actions.map(({ address, triggeredBy }) => ({
      action: 'invoke',
      name: address,
      remark: triggeredBy && `invoke · triggered by ${triggeredBy}`,
    })),
    ...drift.map((object) => ({
      action: 'refresh',
      name: objectName(object),
      remark: object.action === 'delete' ? 'refresh · gone' : 'refresh · differs from state',
    })),
  ].map((card) => ({ ...card, changes: [] }));
}
