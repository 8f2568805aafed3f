import { LedgerError } from '#core';
import type { StateEvent } from './events.js';
import type { WorkspaceFacts } from './workspace-events.js';

export interface WorkspaceHead {
  readonly workspace?: WorkspaceFacts;
  /**
   * The other state that the workspace of this name was bound to. It is kept here so that one decision
   * sees both that the name is free and that it hides no state.
   */
  readonly leadsTo?: string;
}

/** Under a name that is bound, a second state would look empty, and no engine of that workspace would see it. */
export function requireOwnName({ leadsTo }: WorkspaceHead): void {
  if (leadsTo === undefined) return;
  throw new LedgerError(
    'conflict',
    'name_bound',
    'This is the name of a workspace that is bound to another state.',
    {
      remedy: "Use that state's name, which is listed by: tfledger workspaces",
    },
  );
}

/** What changes in the head. */
export function evolveWorkspace(event: StateEvent): WorkspaceHead {
  switch (event.type) {
    case 'WorkspaceCreated':
    case 'WorkspaceBound':
    case 'WorkspaceTagged':
      return { workspace: event.data };
    case 'WorkspaceUnbound':
    case 'WorkspaceDeleted':
      return { workspace: undefined };
    case 'WorkspaceNameTaken':
      return { workspace: undefined, leadsTo: event.data.by };
    case 'WorkspaceNameFreed':
      return { leadsTo: undefined };
    default:
      return {};
  }
}
