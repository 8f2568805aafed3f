/** The UI's root. A view's path is one segment below it, and its parameters are in the query string. */
export const BASE_PATH = new URL('.', location.href).pathname.replace(/\/$/, '');

/** Without a trailing slash. */
export const SERVER_URL = new URL('..', location.href).href.replace(/\/$/, '');

export type View =
  | ''
  | 'search'
  | 'query'
  | 'checks'
  | 'protections'
  | 'audit'
  | 'account'
  | 'history'
  | 'resources'
  | 'graph'
  | 'runs'
  | 'run'
  | 'findings';

export type Parameters = Readonly<Record<string, string | number | readonly string[] | undefined>>;

export function linkTo(view: View, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values ?? []].flat()) if (value !== '') query.append(name, String(value));
  }
  return query.size === 0 ? `/${view}` : `/${view}?${query.toString().replaceAll('%2F', '/')}`;
}

export function objectLink(
  state: string,
  object: { address: string; deposed?: string },
  at?: number,
): string {
  return linkTo('resources', { state, at, address: object.address, deposed: object.deposed });
}

export function versionLink(state: string, at: number): string {
  return linkTo('history', { state, at });
}

export function runLink(state: string, id: string): string {
  return linkTo('run', { state, id });
}
