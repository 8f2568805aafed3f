import type { LedgerClient } from '#client';
import type { RunChange } from '#contract';
import type { JsonValue } from '#core';
import type { UnapprovedChange } from '#recording';
import { showChange, showObject } from './changes.js';

function showAction({ action, approvedAction }: UnapprovedChange): string {
  if (approvedAction === undefined || approvedAction === 'no-op')
    return `${action} was not in the approved plan`;
  return approvedAction === action
    ? `the approved ${action} is done, or was for another object`
    : `${action} is planned, where ${approvedAction} was approved`;
}

function showCause(change: UnapprovedChange): string {
  switch (change.cause) {
    case 'action':
      return showAction(change);
    case 'values':
      return `${change.action} with other values`;
    case 'missing':
      return `the approved ${change.approvedAction} is no longer planned`;
    case 'provider':
      return change.action === 'configure'
        ? 'its block, or a variable or local behind it, has changed. Give credentials that differ between jobs in the environment, or in ephemeral variables'
        : `${change.action} through another provider configuration`;
    case 'provisioner':
      return 'its provisioners or their connection have changed';
    case 'unreadable':
      return 'it is encrypted, so it can be compared only at the same commit, in a clean checkout and with the same variables';
  }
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
      `  ${showObject(change)}: ${showCause(change)}`,
      ...change.attributes.flatMap((name) => showAttribute(change, name)).map((line) => `    ${line}`),
      ...change.redefined.map(
        (name) =>
          `    ~ ${name}: unknown at the approval, and its expression or variables have changed, or data or a file that it reads`,
      ),
      ...change.reverted.map(
        (name) => `    ~ ${name}: changed since the approval, and would be changed back`,
      ),
    ]),
  ];
}
