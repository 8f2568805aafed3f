import type { Workspace, WorkspaceName, WorkspaceSettings } from '#contract';
import { LedgerError, requirePermission, type Principal } from '#core';
import { refuseRunToken } from '#features/runs';
import { commitToState, parseStateName, stateHead } from '#features/states';
import type { Ledger } from '#store';
import { decideBinding, decideTakeName, decideUnbinding, defaultStateOf } from './domain/workspace.js';
import { workspaceOf } from './find.js';

/** Whoever binds a name gets the writes, and the secrets, of every engine that uses it. */
function requireName({ limits }: Ledger, caller: Principal, name: WorkspaceName): string {
  refuseRunToken(caller);
  const own = parseStateName(defaultStateOf(name), limits.maxNameLength);
  requirePermission(caller, 'write', own);
  return own;
}

/** The name comes first: after a crash between the two, it leads to the state, which only lacks its tags. */
export async function bindWorkspace(
  ledger: Ledger,
  caller: Principal,
  { state, ...settings }: WorkspaceSettings & { readonly state: string },
): Promise<Workspace> {
  const own = requireName(ledger, caller, settings);
  decideBinding(state, await stateHead(ledger, state), settings);
  if (own !== state)
    await commitToState(ledger, own, caller, (head) => decideTakeName(head, settings, state));
  const { head } = await commitToState(ledger, state, caller, (head) => decideBinding(state, head, settings));
  return workspaceOf(state, head);
}

export async function unbindWorkspace(
  ledger: Ledger,
  caller: Principal,
  { state, ...name }: WorkspaceName & { readonly state: string },
): Promise<void> {
  const own = requireName(ledger, caller, name);
  if ((await stateHead(ledger, own)).leadsTo !== state) {
    throw new LedgerError('conflict', 'not_bound', `The workspace ${own} is not bound to ${state}.`, {
      remedy: 'See where it leads with: tfledger workspaces',
    });
  }
  await commitToState(ledger, state, caller, (head) => decideUnbinding(head, name));
  await freeName(ledger, caller, own, state);
}

export async function freeName(
  ledger: Ledger,
  caller: Principal,
  name: string,
  state: string,
): Promise<void> {
  await commitToState(ledger, name, caller, ({ leadsTo }) =>
    leadsTo === state ? [{ type: 'WorkspaceNameFreed', data: {} }] : [],
  );
}
