import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger, stateOf, tempDir } from '../support/index.js';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describe('the state in tfledger.yaml', () => {
  beforeAll(async () => {
    await ledger.writeState('prod/café', stateOf(7, {}));
    await ledger.writeState('other', stateOf(9, {}));
  });

  function cliBeside(content: string | Buffer, name = 'tfledger.yaml') {
    const cwd = tempDir('rules');
    writeFileSync(join(cwd, name), content);
    return ledger.cli.with({ cwd });
  }

  it.each([
    ['UTF-8', 'state: prod/café\n'],
    ['UTF-16 with CRLF', Buffer.from('\ufeffstate: prod/café\r\n', 'utf16le')],
  ])('names the state for commands in its directory, in %s', async (_name, content) => {
    expect(await cliBeside(content).json(['versions'])).toMatchObject([{ serial: 7 }]);
  });

  it('gives way to --state, and with a warning to TFLEDGER_STATE', async () => {
    const cli = cliBeside('state: prod/café');
    expect(await cli.json(['versions', '--state', 'other'])).toMatchObject([{ serial: 9 }]);
    const { stdout, stderr } = await cli.run(['versions', '--json'], { env: { TFLEDGER_STATE: 'other' } });
    expect(JSON.parse(stdout)).toMatchObject([{ serial: 9 }]);
    expect(stderr).toContain('overrides prod/café');
  });

  it('is that of the directory which -chdir names', async () => {
    const cwd = tempDir('rules');
    mkdirSync(join(cwd, 'inner'));
    writeFileSync(join(cwd, 'inner/backend.tf'), 'terraform {\n backend "http" {}\n}');
    writeFileSync(join(cwd, 'tfledger.yaml'), 'state: other');
    expect((await ledger.cli.attempt(['plan', '-chdir=inner'], { cwd })).stderr).toContain(
      'No state is named',
    );
  });

  it('is not passed over in silence when the file is misnamed', async () => {
    expect((await cliBeside('state: other', 'tfledger.yml').attempt(['versions'])).stderr).toContain(
      'Rename it',
    );
  });
});

describe("an attribute's history", () => {
  const PATH = '/states/history/attribute-history?address=test_thing.a&attribute=token';

  beforeAll(async () => {
    const versions = [
      ['old', 'theirs'],
      ['id', 's1'],
      ['id', '***'],
      ['id', '***', 'changed'],
      ['id', 's2'],
    ];
    for (const [serial, [id, token, note]] of versions.entries()) {
      await ledger.writeState('history', stateOf(serial + 1, { a: { id, token, note } }));
    }
  });

  it('goes back to where the object began, page by page, and is recorded as a raw read', async () => {
    const first = await ledger.api(`${PATH}&limit=3`);
    expect(first.items).toEqual([
      { version: 5, value: 's2' },
      { version: 4, value: '***' },
    ]);
    expect(await ledger.api(`${PATH}&cursor=${first.nextCursor}`)).toEqual({
      items: [{ version: 2, value: 's1' }],
      nextCursor: null,
    });
    const log = await ledger.cli.json(['log', '--state', 'history']);
    expect(log.filter(({ type }: any) => type === 'RawRead')).toHaveLength(2);
  });

  it('is closed to readers', async () => {
    const { token } = await ledger.cli.json(['token', 'create', 'reader', '--role', 'reader']);
    expect((await ledger.fetch(`/api/v1${PATH}`, { token })).status).toBe(403);
  });
});
