import type { Workspace, WorkspaceName, WorkspaceTag } from '#client';
import { LedgerError } from '#core';

export const showWorkspace = ({ organization, name }: WorkspaceName): string => `${organization}/${name}`;

export function showTags({ tags }: Workspace): string {
  return tags.map(({ key, value }) => (value ? `${key}=${value}` : key)).join(', ');
}

export function parseWorkspace(text: string): WorkspaceName {
  const [organization, name, more] = text.split('/');
  if (organization && name && more === undefined) return { organization, name };
  throw new LedgerError('invalid', 'bad_arguments', `"${text}" is not a workspace's name.`, {
    remedy: 'Write ORGANIZATION/WORKSPACE, with any prefix, such as acme/network-prod.',
  });
}

export function parseTag(text: string): WorkspaceTag {
  const [key = '', ...value] = text.split('=');
  return { key, value: value.join('=') };
}
