import { WORKSPACE_NAME } from '#contract';
import { LedgerError } from '#core';
import { showWorkspace } from '../workspace-names.js';
import type { Binding, Migration, MoveOutcome } from './migration.js';

/** `pay@prod` becomes `pay-prod`, with the tag `pay`. With the prefix `pay-`, `terraform.workspace` stays `prod`. */
function bindingOf({ organization, prefix: given }: Migration, state: string): Binding | undefined {
  if (organization === undefined) return undefined;
  const [, key = state, old] = /^(.*)@([^@/]+)$/.exec(state) ?? [];
  const tag = key.replaceAll('/', '-');
  const prefix = old === undefined ? undefined : (given ?? `${tag}-`);
  const name = old === undefined ? tag : `${prefix}${old}`;
  if ([organization, name].every((part) => WORKSPACE_NAME.name.form?.pattern.test(part)))
    return { organization, name, prefix, tags: [{ key: tag, value: '' }] };
  throw new LedgerError(
    'invalid',
    'bad_workspace_name',
    `${organization}/${name} cannot be a workspace's name.`,
    {
      remedy: `Migrate it without --organization, and choose a name with: tfledger workspace bind ORGANIZATION/NAME --state ${state}`,
    },
  );
}

async function bind({ connection, dryRun }: Migration, state: string, binding: Binding): Promise<void> {
  const { workspaces } = connection.client;
  const { prefix, ...settings } = binding;
  if (!dryRun) return void (await workspaces.bind(state, settings));
  const place = await workspaces.find(binding);
  const found = place.workspace && place.state !== state && (await connection.client.states.get(place.state));
  if (!found || (found.name === showWorkspace(binding) && (found.deleted || found.version === 0))) return;
  throw new LedgerError('conflict', 'workspace_taken', `The workspace ${showWorkspace(binding)} is in use.`, {
    remedy: 'Choose another --organization or --prefix.',
  });
}

/** Binds first, so that a name in use stops the move. Until the state has moved, an engine that uses the name is refused. */
export async function asWorkspace(
  migration: Migration,
  state: string,
  move: () => MoveOutcome | Promise<MoveOutcome>,
): Promise<MoveOutcome> {
  const workspace = bindingOf(migration, state);
  if (workspace) await bind(migration, state, workspace);
  return { ...(await move()), workspace };
}

/** The block under which `terraform.workspace` is what it was. */
function blockOf({ organization, name, prefix, tags }: Binding, hostname: string): string {
  const [type, choice] =
    prefix === ''
      ? ['cloud', `tags = ["${tags?.[0]?.key}"]`]
      : ['backend "remote"', prefix === undefined ? `name = "${name}"` : `prefix = "${prefix}"`];
  const settings = [
    `hostname     = "${hostname}"`,
    `organization = "${organization}"`,
    `workspaces { ${choice} }`,
  ];
  return ['terraform {', `  ${type} {`, ...settings.map((line) => `    ${line}`), '  }', '}'].join('\n');
}

/** The workspaces of one directory share a block. */
export function backendBlocks(bindings: readonly Binding[], hostname: string): string[] {
  return [...new Set(bindings.map((binding) => blockOf(binding, hostname)))].flatMap((block) =>
    block.split('\n'),
  );
}
