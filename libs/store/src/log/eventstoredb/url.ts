import { invalidStoreUrl } from '../errors.js';

const URL_PARTS =
  /^\w+(?<discover>\+discover)?:\/\/(?<login>[^:@/?]+:[^:@/?]+@)?(?<hosts>[\w.:,-]+)\/?(?:\?(?<query>[^@]*))?$/;
const DEFAULT_DEADLINE_MS = 10_000;

// The client prints the whole URL, password included, to warn of any option that it does not support.
const CLIENT_OPTIONS = [
  'connectionName',
  'defaultDeadline',
  'discoveryInterval',
  'gossipTimeout',
  'keepAliveInterval',
  'keepAliveTimeout',
  'maxDiscoverAttempts',
  'tls',
  'tlsCAFile',
  'userCertFile',
  'userKeyFile',
];

export interface EventStoreDbUrl {
  /** For messages: it holds no password. */
  readonly name: string;
  readonly connectionString: string;
  /** Starts the name of every stream, so that one database can hold several ledgers and other data. */
  readonly namespace: string;
  readonly deadlineMs: number;
}

export function parseEventStoreDbUrl(url: string): EventStoreDbUrl {
  const { discover = '', login = '', hosts, query } = URL_PARTS.exec(url)?.groups ?? {};
  if (!hosts) throw invalidStoreUrl('is not a valid EventStoreDB URL');
  const options = new URLSearchParams(query);
  const namespace = options.get('namespace') ?? 'tfledger';
  options.delete('namespace');
  if (!/^\w{1,64}$/.test(namespace))
    throw invalidStoreUrl('needs a namespace of 1 to 64 letters, digits and "_"');
  if ([...options.keys()].some((option) => !CLIENT_OPTIONS.includes(option))) {
    throw invalidStoreUrl(`has an option other than namespace, ${CLIENT_OPTIONS.join(', ')}`);
  }
  const clientQuery = [...options]
    .map(([option, value]) => `${option}=${encodeURIComponent(value)}`)
    .join('&');
  return {
    name: `EventStoreDB at ${hosts}`,
    connectionString: `esdb${discover}://${login}${hosts}${clientQuery && '?'}${clientQuery}`,
    namespace,
    deadlineMs: Number.parseInt(options.get('defaultDeadline') ?? '') || DEFAULT_DEADLINE_MS,
  };
}
