import { WORKSPACE_NAME } from '#contract';
import { groupBy, LedgerError } from '#core';
import { showWorkspace } from '../workspace-names.js';
import type { Binding, Migration, MoveOutcome } from './migration.js';

/**
 * `pay@prod` becomes `pay.prod`, with the tag `pay`, so that `terraform.workspace` can stay `prod`. With a dash, the prefix
 * would also select another stack's `pay-api`. The default workspace must be selected by neither.
 */
function bindingOf({ organization, prefix: given }: Migration, state: string): Binding | undefined {
  if (organization === undefined) return undefined;
  const [, key = state, old] = /^(.*)@([^@/]+)$/.exec(state) ?? [];
  const tag = key.replaceAll('/', '-');
  const prefix = old === undefined ? undefined : (given ?? `${tag}.`);
  const name = old === undefined ? tag : `${prefix}${old}`;
  // The engine adds no prefix to a name that begins with it.
  const isSelectable = !prefix || !old?.startsWith(prefix);
  if (isSelectable && [organization, name].every((part) => WORKSPACE_NAME.name.form?.pattern.test(part)))
    return { organization, name, prefix, tags: old === undefined ? [] : [{ key: tag, value: '' }] };
  throw new LedgerError(
    'invalid',
    'bad_workspace_name',
    `${organization}/${name} cannot be a workspace's name.`,
    {
      remedy: `Give another --prefix, or migrate it without --organization and choose a name with: tfledger workspace bind ORGANIZATION/NAME --state ${state}`,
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
  const strangers = await strangersUnder(migration, workspace);
  const outcome = await move();
  return { ...outcome, workspace, warnings: [...outcome.warnings, ...strangers] };
}

/** Selecting another stack's workspace would plan to destroy that stack. */
async function strangersUnder({ connection }: Migration, binding: Binding | undefined): Promise<string[]> {
  const { organization, prefix, tags: [own] = [] } = binding ?? {};
  const all = prefix ? await connection.client.workspaces.list({ organization }).all() : [];
  return all
    .filter(({ name, tags }) => name.startsWith(prefix ?? '') && !tags.some(({ key }) => key === own?.key))
    .map(
      ({ name, state }) =>
        `The prefix ${prefix} also selects ${name}, which is ${state}. If that is another stack's, do not select it here.`,
    );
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
export function backendBlocks(moved: readonly MoveOutcome[], hostname: string): string[] {
  const bound = moved.flatMap(({ state, workspace }) =>
    workspace ? { state, block: blockOf(workspace, hostname) } : [],
  );
  return [...groupBy(bound, ({ block }) => block)].flatMap(([block, states]) => [
    `# For ${states.map(({ state }) => state).join(', ')}`,
    ...block.split('\n'),
  ]);
}
