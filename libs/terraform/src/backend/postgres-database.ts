import { orUndefined } from '#core';

/** libpq's `name = value`, in which a value may be quoted. */
const PAIR = /(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s\\])*))/g;

/** The settings in a connection string of either form, by libpq's names. */
export function postgresSettings(connection: string): Partial<Record<string, string>> | undefined {
  if (!/^postgres(ql)?:\/\//.test(connection)) {
    return Object.fromEntries(
      [...connection.matchAll(PAIR)].map(([, name = '', quoted, bare = '']) => [
        name,
        (quoted ?? bare).replace(/\\(.)/g, '$1'),
      ]),
    );
  }
  return orUndefined(() => {
    const { hostname, port, pathname, username, password, searchParams } = new URL(connection);
    const [dbname, user, secret] = [pathname.slice(1), username, password].map(decodeURIComponent);
    return { host: hostname, port, dbname, user, password: secret, ...Object.fromEntries(searchParams) };
  });
}

/** `HOST:PORT/DATABASE`, with libpq's variables and defaults for what the connection string leaves out. */
export function postgresDatabase(
  connection: string,
  env: Readonly<Record<string, string | undefined>>,
): string | undefined {
  const given = postgresSettings(connection);
  if (!given) return undefined;
  const host = given.host || env.PGHOST || 'localhost';
  const database = given.dbname || env.PGDATABASE || given.user || env.PGUSER || env.USER;
  return database && `${host.toLowerCase()}:${given.port || env.PGPORT || '5432'}/${database}`;
}
