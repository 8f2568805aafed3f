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
