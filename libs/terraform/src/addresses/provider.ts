import { ANY_KEY, printKey } from '../traversal.js';

/** One provider configuration. */
export interface ProviderAddress {
  /** The module that configures it, such as `module.app`; empty at the root. */
  readonly module: string;
  /** Such as `registry.terraform.io/hashicorp/aws`. States from before 0.13 have none. */
  readonly source?: string;
  readonly type: string;
  readonly alias?: string;
  /** The printed key of an OpenTofu provider with `for_each`, brackets included; else empty. */
  readonly instance: string;
}

const PROVIDER =
  /^(?<module>(?:module\.[^.[]+\.){0,100})(?:provider\["(?<source>[^"]+)"\]|(?:provider\.)?(?<type>[^.[]+))(?:\.(?<alias>[^.[]+))?(?<instance>\[.+\])?$/su;

export interface ProviderSource {
  readonly host?: string;
  readonly namespace: string;
  readonly type: string;
}

/** Reads `registry.terraform.io/hashicorp/aws`, `hashicorp/aws` or `aws`. */
export function parseProviderSource(source: string): ProviderSource {
  const [type = '', namespace = 'hashicorp', host] = source.split('/').reverse();
  return { host, namespace, type };
}

/** Such as `hashicorp/aws`. Each engine has its own default host, and case does not count. */
export function withoutHost(source: string): string {
  const { namespace, type } = parseProviderSource(source.toLowerCase());
  return `${namespace}/${type}`;
}

/** Reads the text that state holds, modern or legacy. Undefined when it is neither. */
export function parseProviderAddress(text: string): ProviderAddress | undefined {
  const parts: Partial<Record<string, string>> | undefined = PROVIDER.exec(text)?.groups;
  if (!parts) return undefined;
  const { module = '', source = '', alias, instance = '' } = parts;
  const type = parts.type ?? parseProviderSource(source).type;
  return { module: module.slice(0, -1), source: source || undefined, type, alias, instance };
}

/** The name that a configuration uses, such as `aws.eu`, after the module that configures it. */
export function shortProviderName(provider: string): string {
  const address = parseProviderAddress(provider);
  if (!address) return provider;
  return [address.module, address.type, address.alias].filter(Boolean).join('.') + address.instance;
}

/** `aws` matches every configuration of that provider, `aws.eu` those with the alias, the full text only itself. */
export function matchesProvider(filter: string, provider: string): boolean {
  if (filter === provider) return true;
  const actual = parseProviderAddress(provider);
  if (!actual) return false;
  if (filter.includes('/') && !filter.includes('[')) return `/${actual.source}`.endsWith(`/${filter}`);
  const wanted = parseProviderAddress(filter);
  if (wanted?.type !== actual.type) return false;
  const isFull = wanted.source !== undefined;
  const agrees = (part: 'module' | 'alias'): boolean =>
    (!isFull && !wanted[part]) || wanted[part] === actual[part];
  return (
    (!isFull || wanted.source === actual.source) &&
    agrees('module') &&
    agrees('alias') &&
    ['', printKey(ANY_KEY), actual.instance].includes(wanted.instance)
  );
}
