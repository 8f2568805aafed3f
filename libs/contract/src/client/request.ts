import { LedgerError, stringifyJson } from '#core';
import type { RestOperation } from '../declaring/operation.js';

export interface ApiRequest {
  /** With the query string. */
  readonly path: string;
  /** Bytes are sent as they are, anything else as JSON. */
  readonly body?: object;
}

function pathSegment(name: string, value: string): string {
  // URLs resolve the last two away, so the server would never see them.
  if (name === 'state' && ['', '.', '..'].includes(value)) {
    throw new LedgerError('invalid', 'bad_state_name', `"${value}" is not a state name.`, {
      remedy: 'Use a name such as prod/network.',
    });
  }
  if (name !== 'id') return encodeURIComponent(value);
  if (/^[\da-f-]+$/i.test(value.trim())) return value.trim();
  throw new LedgerError('invalid', 'bad_run_id', `"${value}" is not the id of a run.`, {
    remedy: 'List the runs with: tfledger runs',
  });
}

/** Lists become repeated parameters; undefined values are left out. */
function queryString(query: Iterable<[string, unknown]>): string {
  const parameters = new URLSearchParams();
  for (const [name, values] of query) {
    for (const value of [values].flat())
      if (value !== undefined) parameters.append(name, `${value as string}`);
  }
  return parameters.size === 0 ? '' : `?${parameters.toString()}`;
}

/** Puts each field of an input where the operation declares it. */
export function requestOf(operation: RestOperation, input: object): ApiRequest {
  const rest = new Map<string, unknown>(Object.entries(input));
  const take = (name: string): unknown => {
    const value = rest.get(name);
    rest.delete(name);
    return value;
  };
  const path = operation.path.replace(/:(\w+)/g, (_, name: string) => pathSegment(name, String(take(name))));
  if (operation.body) return { path, body: Object.fromEntries(rest) };
  const body = operation.upload && (take('file') as Uint8Array);
  return { path: path + queryString(rest), body };
}

/** For an upload that holds JSON. */
export function jsonFile(value: object): Uint8Array {
  return new TextEncoder().encode(stringifyJson(value));
}
