import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { postgresDatabase } from './postgres-database.js';

export const DEFAULT_WORKSPACE = 'default';
export const DEFAULT_WORKSPACE_PREFIX = 'env:';
export const LOCAL_STATE_FILE = 'terraform.tfstate';
export const LOCAL_WORKSPACES = 'terraform.tfstate.d';

/** A backend as `init` or a saved plan has it: without the settings that come from the environment. */
export interface Backend {
  readonly type: string;
  readonly config: Readonly<Record<string, unknown>>;
}

/** What the engine adds to a backend's settings. */
export interface BackendContext {
  readonly workspace: string;
  /** The root module's, as an absolute path. */
  readonly directory?: string;
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** Where a backend keeps one workspace's state. */
export interface StateLocation {
  /** A URL that holds no credential, such as `s3://BUCKET/KEY`. */
  readonly location: string;
  /** The default name of its state. Absent for a backend without a key. */
  readonly name?: string;
}

/** The settings that say where a state is, in any backend. Any other may be a credential. */
export const LOCATING_SETTINGS: readonly string[] = [
  ...[
    'address',
    'host',
    'config_context',
    'storage_account_name',
    'namespace',
    'bucket',
    'container_name',
    'container',
    'repo',
  ],
  ...['subpath', 'workspace_key_prefix', 'prefix', 'workspace_dir', 'path', 'key', 'state_name'],
  ...['secret_suffix', 'schema_name', 'table_name'],
];

type Setting = (name: string, variable?: string) => string | undefined;
type Locator = (setting: Setting, context: BackendContext) => StateLocation | undefined;

export function nameInWorkspace(name: string, workspace: string): string {
  const suffix = workspace === DEFAULT_WORKSPACE ? '' : `@${workspace}`;
  return name.endsWith(suffix) ? name : name + suffix;
}

/** `key` is the backend's setting, so without the workspace's prefix. */
export function nameOfKey(key: string, workspace: string): string {
  const name = key.replace(/\/terraform\.tfstate$|\.tfstate$/, '');
  return nameInWorkspace(name.split('/').filter(Boolean).join('/'), workspace);
}

/** `key` is the object's. */
export const s3Location = (bucket: string, key: string): string => `s3://${bucket}/${key}`;

/** `path` is absolute. */
export const fileLocation = (path: string): string => `file://${path}`;

const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

/** A query may tell states apart, and may as well hold a token. */
function withoutCredentials(address: string): string | undefined {
  if (!URL.canParse(address)) return undefined;
  const { origin, pathname, search } = new URL(address);
  const query = search && `?sha256=${shortHash(search)}`;
  return origin + pathname + query;
}

const LOCATORS: Readonly<Record<string, Locator>> = {
  s3(setting, { workspace }) {
    const [bucket, key] = [setting('bucket'), setting('key')];
    if (!bucket || !key) return undefined;
    const prefix = setting('workspace_key_prefix') ?? DEFAULT_WORKSPACE_PREFIX;
    const object = workspace === DEFAULT_WORKSPACE ? key : posix.join(prefix, workspace, key);
    return { location: s3Location(bucket, object), name: nameOfKey(key, workspace) };
  },
  gcs(setting, { workspace }) {
    const [bucket, prefix = ''] = [setting('bucket'), setting('prefix')];
    if (!bucket) return undefined;
    const location = `gs://${posix.join(bucket, prefix, `${workspace}.tfstate`)}`;
    return { location, name: /[^/]/.test(prefix) ? nameOfKey(prefix, workspace) : undefined };
  },
  azurerm(setting, { workspace }) {
    const [account, container, key] = ['storage_account_name', 'container_name', 'key'].map((name) =>
      setting(name),
    );
    if (!account || !container || !key) return undefined;
    const blob = workspace === DEFAULT_WORKSPACE ? key : `${key}env:${workspace}`;
    return { location: `azurerm://${account}/${container}/${blob}`, name: nameOfKey(key, workspace) };
  },
  pg(setting, { workspace, env = {} }) {
    const database = postgresDatabase(setting('conn_str', 'PG_CONN_STR') ?? '', env);
    const schema = setting('schema_name', 'PG_SCHEMA_NAME') || 'terraform_remote_state';
    const table = setting('table_name', 'PG_TABLE_NAME') || 'states';
    return database === undefined
      ? undefined
      : { location: `pg://${database}/${schema}.${table}/${workspace}` };
  },
  local(setting, { workspace, directory }) {
    const path =
      workspace === DEFAULT_WORKSPACE
        ? setting('path') || LOCAL_STATE_FILE
        : posix.join(setting('workspace_dir') || LOCAL_WORKSPACES, workspace, LOCAL_STATE_FILE);
    if (directory === undefined && !posix.isAbsolute(path)) return undefined;
    return { location: fileLocation(posix.resolve(directory ?? '/', path)) };
  },
  http(setting) {
    const location = withoutCredentials(setting('address', 'TF_HTTP_ADDRESS') ?? '');
    return location === undefined ? undefined : { location };
  },
};

function locateByCommonSettings(
  type: string,
  setting: Setting,
  workspace: string,
): StateLocation | undefined {
  const parts = LOCATING_SETTINGS.flatMap((name) => setting(name) || []);
  if (parts.length === 0) return undefined;
  const path = parts.map((part) => part.replace(/^(\w+:\/\/)?([^/]*@)?/, '')).join('/');
  const key = setting('key') && posix.join(setting('prefix') ?? '', setting('key') ?? '');
  return { location: `${type}://${path}/${workspace}`, name: key ? nameOfKey(key, workspace) : undefined };
}

/** The host of an S3 endpoint, which is AWS's own where none is set. */
export function s3Server(endpoint: string | undefined): string {
  return endpoint?.replace(/^(\w+:\/\/)?([^/]*@)?([^/?]*).*$/, '$3') || 'AWS';
}

const SCHEMES: Readonly<Record<string, string>> = { gs: 'gcs', file: 'local', https: 'http' };

export function mayHold(backendType: string, location: string): boolean {
  const [scheme = ''] = location.split(':');
  return (SCHEMES[scheme] ?? scheme) === backendType;
}

/** Who answers for a location that does not say so itself. `machine` is this one's name. */
export function serverOf(
  { type, config }: Backend,
  location: string,
  env: BackendContext['env'] = {},
  machine = '',
): string | undefined {
  // Such a backend may take its server from the machine's own files, as kubernetes does.
  if (!Object.hasOwn(LOCATORS, type)) {
    const chosenBy = [
      config.config_path,
      env.KUBE_CONFIG_PATH,
      env.KUBE_CTX,
      env.KUBE_HOST,
      env.CONSUL_HTTP_ADDR,
    ];
    return `${machine} (settings ${shortHash(JSON.stringify(chosenBy))})`;
  }
  if (type !== 's3')
    return /^(file:|\w+:\/\/(localhost|127\.0\.0\.1|\/))/.test(location) ? machine : undefined;
  const given = [(config.endpoints as { s3?: unknown } | null | undefined)?.s3, config.endpoint];
  const endpoint = [...given, env.AWS_ENDPOINT_URL_S3, env.AWS_S3_ENDPOINT, env.AWS_ENDPOINT_URL].find(
    Boolean,
  );
  return s3Server(typeof endpoint === 'string' ? endpoint : undefined);
}

/** Undefined when the settings do not say where the state is. */
export function locateState({ type, config }: Backend, context: BackendContext): StateLocation | undefined {
  const setting: Setting = (name, variable = '') =>
    typeof config[name] === 'string' ? config[name] : context.env?.[variable];
  return Object.hasOwn(LOCATORS, type)
    ? LOCATORS[type]?.(setting, context)
    : locateByCommonSettings(type, setting, context.workspace);
}
