// Mistakes get a message with the cause and a remedy, and change nothing.
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Ledger, stateOf, tempFile } from '../support/index.js';

const MEGABYTE = 1024 * 1024;
const STATE = 'prod/network';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start({
    TFLEDGER_MAX_STATE_MB: '1',
    TFLEDGER_MAX_DEPTH: '20',
    TFLEDGER_MAX_NAME_LENGTH: '30',
  });
  await ledger.writeState(STATE, stateOf(1, { web: { id: 'web-1', port: 80 } }));
});
afterEach(async () => {
  expect((await ledger.api(`/states/${encodeURIComponent(STATE)}/versions`)).items).toHaveLength(1);
});

async function errorOf(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await ledger.cli.attempt(args, { env: { TFLEDGER_STATE: STATE } });
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

describe('a mistaken command', () => {
  it.each([
    ['versions --state prod/netwrk', /prod\/netwrk[^]*prod\/network/],
    ['show test_thing.wbe', /test_thing\.wbe[^]*test_thing\.web/],
    ['show test_thing.web.0', /test_thing\.web\[0\]/],
    ['blame test_thing.web[', /bracket is not closed[^]*aws_instance\.web\[0\]/],
    ['blame test_thing.web tags[', /path/],
    ['export --at 7', /version 7/],
    ['resources --at soonish', /soonish[^]*2d/],
  ])('says what is wrong with `%s`', async (command, message) => {
    expect(await errorOf(...command.split(' '))).toMatch(message);
  });
});

describe('limits', () => {
  const large = stateOf(2, { web: { id: 'web-1', text: 'x'.repeat(2 * MEGABYTE) } });

  it('refuses a state that is declared too large, without waiting for its body', async () => {
    const headers = { 'content-length': 100 * MEGABYTE };
    const upload = request(`${ledger.url}/state/${STATE}`, {
      method: 'POST',
      auth: `x:${ledger.token}`,
      headers,
    });
    upload.on('error', () => undefined).write('{');
    const [response] = (await once(upload, 'response')) as [IncomingMessage];
    upload.destroy();
    expect(response.statusCode).toBe(413);
  });

  it('refuses one that is too large only once unzipped', async () => {
    const headers = { 'content-encoding': 'gzip' };
    expect((await ledger.fetch(`/state/${STATE}`, { body: gzipSync(large), headers })).status).toBe(413);
  });

  it('names the setting when an import is too large or too deep, or a name too long', async () => {
    const deep = stateOf(2, { web: { nested: JSON.parse('['.repeat(30) + ']'.repeat(30)) } });
    const importing = (content: string) => errorOf('import', '--replace', tempFile('a.tfstate', content));
    expect(await importing(large)).toContain('TFLEDGER_MAX_STATE_MB');
    expect(await importing(deep)).toContain('TFLEDGER_MAX_DEPTH');
    expect(await errorOf('env', '--state', 'x'.repeat(31))).toContain('TFLEDGER_MAX_NAME_LENGTH');
  });

  it('keeps a write that is nested too deeply to read', async () => {
    const deep = stateOf(1, { web: { nested: 0 } }).replace(
      '"nested": 0',
      `"nested": ${'['.repeat(200_000)}${']'.repeat(200_000)}`,
    );
    await ledger.writeState('deep', deep);
    expect(String(await ledger.readState('deep'))).toBe(deep);
    expect(await errorOf('resources', '--state', 'deep')).toMatch(/nested more than 20/);
  });
});

describe('odd content', () => {
  it('treats __proto__ as an ordinary key, and keeps every digit of a number', async () => {
    const version = (serial: number, value: string) =>
      stateOf(serial, { a: { id: 'a', tags: { KEY: 'VALUE' } } })
        .replace('"schema_version"', '"index_key": "__proto__", "schema_version"')
        .replace('"KEY": "VALUE"', `"__proto__": ${value}, "constructor": 1`);
    await ledger.writeState('__proto__', version(1, '9007199254740992'));
    await ledger.writeState('__proto__', version(2, '9007199254740993'));
    const output = async (...args: string[]) =>
      (await ledger.cli.run([...args, '--state', '__proto__'])).stdout;

    const address = 'test_thing.a["__proto__"]';
    expect(await output('show', address, '--json')).toMatch(/"__proto__": 9007199254740993/);
    expect(await output('blame', address, 'tags.__proto__')).toMatch(/9007199254740992.*9007199254740993/);
    expect(await output('diff', '1', '2')).toMatch(/tags\.__proto__.*9007199254740992.*9007199254740993/);
    expect(await output('search', '9007199254740993')).toContain(address);
  });
});
