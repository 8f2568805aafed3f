import { inspect } from 'node:util';
import { freePort } from '../../../../test/support/network.js';
import { openEventStore } from './open.js';

describe('a store URL that cannot be used', () => {
  it.each([
    ['mysql://user:hunter2@HOST/db', 'invalid_store_url'],
    ['user:hunter2@HOST/db', 'invalid_store_url'],
    ['postgres://user:hunter2@HOST:x/db', 'invalid_store_url'],
    ['postgres://user:12/hunter2@HOST/db', 'invalid_store_url'],
    ['postgres://user:12#hunter2@HOST/db', 'invalid_store_url'],
    ['postgres://user:hunter2@HOST/db?sslrootcert=missing.pem', 'invalid_store_url'],
    ['postgres://user:hunter2@HOST/db', 'store_unavailable'],
    [' postgresql://user@HOST/db?password=hunter2\r\n', 'store_unavailable'],
    ['esdb://user:a@hunter2@HOST', 'invalid_store_url'],
    ['esdb://user:hunter2@HOST?tsl=false', 'invalid_store_url'],
    ['esdb://user:hunter2@HOST?tls=no', 'invalid_store_url'],
    ['esdb://user:hunter2@HOST?namespace=a-b', 'invalid_store_url'],
    ['esdb://user:hunter2@HOST?tls=false', 'store_unavailable'],
    ['kurrentdb://user:hunter2@HOST/', 'store_unavailable'],
  ])('%j fails as %s and keeps its password to itself', async (template, code) => {
    const url = template.replace('HOST', `127.0.0.1:${await freePort()}`);
    const error = await openEventStore({ dataDirectory: '', url }).catch((failure) => failure);
    expect(error).toMatchObject({ code, remedy: expect.any(String) });
    expect(inspect(error, { depth: 10 })).not.toContain('hunter2');
  });
});
