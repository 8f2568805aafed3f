import { isJsonObject } from '#core';
import { DEFAULT_WORKSPACE, type Backend, type BackendContext } from './location.js';

const HCP_TERRAFORM = 'app.terraform.io';
const WORKSPACE_SCHEME = 'workspace://';

export interface CloudWorkspace {
  readonly organization: string;
  /** On the server, so with any prefix. */
  readonly name: string;
}

/** The `cloud` block and the `remote` backend speak one protocol. */
export const isCloudBackend = ({ type }: Backend): boolean => type === 'cloud' || type === 'remote';

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value) || undefined;

/** Only `cloud` takes settings from the environment. */
function settingOf(
  { type, config }: Backend,
  name: string,
  env: BackendContext['env'] = {},
): string | undefined {
  return (
    textOf(config[name]) ?? (type === 'cloud' ? textOf(env[`TF_CLOUD_${name.toUpperCase()}`]) : undefined)
  );
}

/** In the form in which the engine compares host names. */
export function comparableHost(hostname: string): string {
  return hostname.toLowerCase().replace(/:443$/, '');
}

export function cloudHostname(backend: Backend, env: BackendContext['env']): string {
  return comparableHost(settingOf(backend, 'hostname', env) ?? HCP_TERRAFORM);
}

export function isAtHcpTerraform(backend: Backend): boolean {
  return isCloudBackend(backend) && cloudHostname(backend, {}) === HCP_TERRAFORM;
}

/** Undefined for another backend, and while the settings and the selected workspace name none. */
export function cloudWorkspace(
  backend: Backend,
  { workspace, env }: BackendContext,
): CloudWorkspace | undefined {
  const [block] = [backend.config.workspaces].flat();
  const [fixed, prefix = ''] = ['name', 'prefix'].map((name) =>
    isJsonObject(block) ? textOf(block[name]) : undefined,
  );
  const selected = workspace.startsWith(prefix) ? workspace : prefix + workspace;
  const name = fixed ?? (workspace === DEFAULT_WORKSPACE ? undefined : selected);
  const organization = settingOf(backend, 'organization', env);
  return isCloudBackend(backend) && organization && name ? { organization, name } : undefined;
}

/** By which other states know one that a workspace was bound to. */
export function workspaceLocation({ organization, name }: CloudWorkspace): string {
  return `${WORKSPACE_SCHEME}${organization}/${name}`;
}

export const isWorkspaceLocation = (location: string): boolean => location.startsWith(WORKSPACE_SCHEME);
