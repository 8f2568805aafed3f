import type { DomainEvent } from '#core';

interface WorkspaceName {
  readonly organization: string;
  readonly name: string;
}

/** How the `cloud` block and the `remote` backend know a state. */
export interface WorkspaceFacts extends WorkspaceName {
  /** A plain tag has the empty value. */
  readonly tags: readonly { readonly key: string; readonly value: string }[];
  readonly project?: string;
}

export type WorkspaceEvent =
  | DomainEvent<'WorkspaceCreated', WorkspaceFacts>
  | DomainEvent<'WorkspaceBound', WorkspaceFacts>
  | DomainEvent<'WorkspaceTagged', WorkspaceFacts>
  | DomainEvent<'WorkspaceUnbound', WorkspaceName>
  | DomainEvent<'WorkspaceDeleted', WorkspaceName>
  | DomainEvent<'WorkspaceNameTaken', { readonly by: string }>
  | DomainEvent<'WorkspaceNameFreed'>;
