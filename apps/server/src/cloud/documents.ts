import { WORKSPACE_LABELS, type Workspace, type WorkspaceSettings, type WorkspaceTag } from '#contract';
import { isJsonObject, type JsonValue } from '#core';
import { valueAt } from '#terraform';
import { validated } from '../http/validation.js';
import { noRemoteExecution } from './json-api.js';

/** An id spells a name, so it needs no table and a request can be judged before its body is read. */
const idOf = (prefix: string, name: string): string => `${prefix}-${Buffer.from(name).toString('base64url')}`;

export const nameOfId = (id: string): string =>
  Buffer.from(id.slice(id.indexOf('-') + 1), 'base64url').toString();

export const workspaceId = (state: string): string => idOf('ws', state);

export function workspaceResource({ state, name, tags }: Workspace): object {
  const attributes = {
    name,
    'execution-mode': 'local',
    operations: false,
    // Any other would be compared with the engine's.
    'terraform-version': 'latest',
    'tag-names': tags.map(({ key }) => key),
    permissions: { 'can-force-delete': true },
  };
  return { type: 'workspaces', id: workspaceId(state), attributes };
}

export function tagResource(attributes: WorkspaceTag): object {
  return { type: 'tag-bindings', id: idOf('tb', attributes.key), attributes };
}

export function projectResource(name: string): object {
  return { type: 'projects', id: idOf('prj', name), attributes: { name } };
}

export const attributeOf = (body: unknown, name: string): unknown =>
  valueAt(body as JsonValue, ['data', 'attributes', name]);

/** A tag has a `name`, and a binding a `key` and a `value`. */
function tagsIn(list: JsonValue | undefined): object[] {
  return (Array.isArray(list) ? list : []).map((item) => {
    const attributes = valueAt(item, ['attributes']);
    const { name, key = name, value } = isJsonObject(attributes) ? attributes : {};
    return { key, value: value ?? '' };
  });
}

/** What a request for a workspace, or for its tags, sets. */
export function labelsIn(given: unknown): Pick<WorkspaceSettings, 'tags' | 'project'> {
  const body = given as JsonValue;
  const [mode, operations] = [attributeOf(body, 'execution-mode'), attributeOf(body, 'operations')];
  if ((mode ?? 'local') !== 'local' || operations === true) throw noRemoteExecution();
  const related = (name: string, ...rest: string[]): JsonValue | undefined =>
    valueAt(body, ['data', 'relationships', name, 'data', ...rest]);
  const project = related('project', 'id');
  return validated(WORKSPACE_LABELS, {
    tags: [valueAt(body, ['data']), related('tags'), related('tag-bindings')].flatMap(tagsIn),
    project: typeof project === 'string' ? nameOfId(project) : undefined,
  });
}

/** The engine trusts the server's filter: it shows, and selects from, whatever comes back. */
export function filterIn(query: URLSearchParams): (workspace: Workspace) => boolean {
  const wanted = (query.get('search[tags]') ?? '')
    .split(',')
    .flatMap((key) => (key ? [{ key, value: '' }] : []));
  for (const [parameter, key] of query) {
    const [, item] = /^(filter\[tagged\]\[\d+\])\[key\]$/.exec(parameter) ?? [];
    if (item) wanted.push({ key, value: query.get(`${item}[value]`) ?? '' });
  }
  const project = query.get('filter[project][id]');
  return (workspace) =>
    workspace.name.includes(query.get('search[name]') ?? '') &&
    (!project || workspace.project === nameOfId(project)) &&
    wanted.every(({ key, value }) =>
      workspace.tags.some((tag) => tag.key === key && [tag.value, ''].includes(value)),
    );
}
