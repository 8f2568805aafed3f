import type { RunChange } from '#contract';
import type { JsonValue } from '#core';
import type { UnapprovedChange } from '#recorder';
import { showChange, showObject } from './changes.js';
import type { LedgerClient } from '#client';

function showAction({ action, approvedAction }: UnapprovedChange): string {
  if (approvedAction === undefined || approvedAction === 'no-op')
    return `${action} was not in the approved plan`;
  return approvedAction === action
    ? `the approved ${action} is done, or was for another object`
    : `${action} is planned, where ${approvedAction} was approved`;
}

/** The values are those that the server shows of the two plans, so they are redacted. */
export async function showUnapproved(
  { runs }: LedgerClient,
  ids: { readonly approved: string; readonly refused: string },
  changes: readonly UnapprovedChange[],
): Promise<string[]> {
  const { childAt, diffValues, printFieldPath } = await import('#terraform');
  const [approved, refused] = await Promise.all([
    runs.changes(ids.approved).all(),
    runs.changes(ids.refused).all(),
  ]);
  const showAttribute = (change: UnapprovedChange, name: string): string[] => {
    const valueIn = (plan: RunChange[]): JsonValue | undefined =>
      childAt(plan.find((other) => showObject(other) === showObject(change))?.after, name);
    const lines = diffValues(valueIn(approved), valueIn(refused)).map(({ path, before, after }) =>
      showChange({ path: printFieldPath([name, ...path]), before, after }),
    );
    return lines.length > 0 ? lines : [`~ ${name}: a secret or unknown part differs`];
  };
  return [
    '',
    `Error: Nothing was applied, because the new plan differs from what was approved in run ${ids.approved}:`,
    ...changes.flatMap((change) => [
      `  ${showObject(change)}: ${change.cause === 'action' ? showAction(change) : `${change.action} with other values`}`,
      ...change.attributes.flatMap((name) => showAttribute(change, name)).map((line) => `    ${line}`),
      ...change.redefined.map(
        (name) => `    ~ ${name}: unknown at the approval, and its expression or variables have changed`,
      ),
      ...change.reverted.map(
        (name) => `    ~ ${name}: changed since the approval, and would be changed back`,
      ),
    ]),
    'Undo the difference and resume again, or approve a new plan with: tfledger apply',
  ];
}
