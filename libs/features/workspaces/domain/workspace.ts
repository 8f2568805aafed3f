import { isDeepStrictEqual } from 'node:util';
import { LedgerError } from '#core';
import {
  currentVersion,
  decideDelete,
  requireHosted,
  requireOwnName,
  requireUnlocked,
  USE_ITS_BACKEND,
  type StateEvent,
  type StateHead,
  type WorkspaceFacts,
} from '#features/states';

/** They are stored with every append to the state. */
const MAX_TAGS = 50;

export type Name = Pick<WorkspaceFacts, 'organization' | 'name'>;
export type Settings = Name & Partial<WorkspaceFacts>;

export const defaultStateOf = ({ organization, name }: Name): string => `${organization}/${name}`;

/** A state that came by the http backend or by an import is a workspace too, without tags. */
export function isWorkspace(head: StateHead): boolean {
  return (head.workspace ?? currentVersion(head) ?? head.mirror) !== undefined;
}

/** A tag is never taken away, and a plain one leaves a value as it is. */
function withSettings(before: WorkspaceFacts | undefined, settings: Settings): WorkspaceFacts {
  const { organization, name } = before ?? settings;
  const values = new Map(before?.tags.map(({ key, value }) => [key, value]));
  for (const { key, value } of settings.tags ?? []) values.set(key, value || (values.get(key) ?? ''));
  if (values.size > MAX_TAGS)
    throw new LedgerError('invalid', 'too_many_tags', `A workspace may have ${MAX_TAGS} tags at most.`);
  const project = settings.project ?? before?.project;
  const tags = [...values].map(([key, value]) => ({ key, value }));
  return { organization, name, tags, ...(project !== undefined && { project }) };
}

/** Makes the workspace, or adds to the one that is there: an engine repeats a request whose answer it missed. */
export function decideSettings(head: StateHead, settings: Settings): StateEvent[] {
  requireOwnName(head);
  const data = withSettings(head.workspace, settings);
  if (isDeepStrictEqual(data, head.workspace)) return [];
  return [{ type: isWorkspace(head) ? 'WorkspaceTagged' : 'WorkspaceCreated', data }];
}

export function decideDeletion(head: StateHead): StateEvent[] {
  requireHosted(head, USE_ITS_BACKEND);
  const events = decideDelete(head);
  if (!head.workspace) return events;
  const { organization, name } = head.workspace;
  return [...events, { type: 'WorkspaceDeleted', data: { organization, name } }];
}

function nameTaken(message: string, remedy: string): LedgerError {
  return new LedgerError('conflict', 'workspace_taken', message, { remedy });
}

/** `head` is that of the workspace's default state. An empty workspace, such as `init` makes, gives way. */
export function decideTakeName(head: StateHead, name: Name, by: string): StateEvent[] {
  const workspace = defaultStateOf(name);
  if (head.leadsTo === by) return [];
  if (head.leadsTo !== undefined) {
    const remedy = `Choose another name, or first run: tfledger workspace unbind ${workspace}`;
    throw nameTaken(`The workspace ${workspace} is bound to another state.`, remedy);
  }
  if (currentVersion(head) ?? head.mirror ?? head.doubts)
    throw nameTaken(`The workspace ${workspace} has a state of its own.`, 'Choose another name.');
  requireUnlocked(head);
  return [{ type: 'WorkspaceNameTaken', data: { by } }];
}

export function decideBinding(state: string, head: StateHead, settings: Settings): StateEvent[] {
  requireOwnName(head);
  const [wanted, own] = [defaultStateOf(settings), head.workspace && defaultStateOf(head.workspace)];
  if (own === wanted || state === wanted) return decideSettings(head, settings);
  if (own === undefined) return [{ type: 'WorkspaceBound', data: withSettings(undefined, settings) }];
  throw nameTaken(
    `${state} is the workspace ${own} already.`,
    own === state ? 'Use it by that name.' : `First run: tfledger workspace unbind ${own}`,
  );
}

export function decideUnbinding(head: StateHead, { organization, name }: Name): StateEvent[] {
  requireUnlocked(head);
  const isBound = head.workspace?.organization === organization && head.workspace.name === name;
  return isBound ? [{ type: 'WorkspaceUnbound', data: { organization, name } }] : [];
}
