import type { LedgerClient } from '#client';
import { LedgerError } from '#core';
import type { CloudWorkspace } from '#terraform';

/** `named` is the state that the user named, if any. The engine goes by its block alone, so the two must agree. */
export async function stateOfWorkspace(
  { workspaces }: LedgerClient,
  workspace: CloudWorkspace,
  named?: string,
): Promise<string> {
  const { state } = await workspaces.find(workspace);
  if (named === undefined || named.normalize('NFC') === state) return state;
  const message = `The workspace ${workspace.organization}/${workspace.name} is the state ${state}, and not ${named}.`;
  throw new LedgerError('invalid', 'other_state', message, {
    remedy:
      'Leave the name out of --state, TFLEDGER_STATE and tfledger.yaml, or select the workspace that you mean.',
  });
}
