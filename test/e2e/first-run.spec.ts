// One person on one machine, with no settings at all.
import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Cli, stateOf, tempDir, tempFile } from '../support/index.js';

let home: string;
let cli: Cli;
beforeEach(() => {
  home = tempDir('home');
  cli = new Cli({ cwd: home, env: { HOME: home, TFLEDGER_STATE: 'mine' } });
});

const filesInHome = () =>
  readdirSync(home, { recursive: true, encoding: 'utf8' }).map((name) => join(home, name));
const masterKeyFile = () => filesInHome().find((file) => /master.key$/.test(file));
const importVersion = (serial: number) =>
  cli.run(['import', '--replace', tempFile('a.tfstate', stateOf(serial, {}))]);

async function serve() {
  const server = cli.spawn(['serve', '--port', '0'], { server: true });
  await server.waitForOutput(/tfledger env --state/);
  return server;
}

describe('a first run', () => {
  it('needs no set-up, with the server running, stopped or killed', async () => {
    const server = await serve();
    expect(statSync(masterKeyFile()!).mode & 0o777).toBe(0o600);
    await importVersion(1);
    await server.kill('SIGTERM');
    await importVersion(2);
    await (await serve()).kill('SIGKILL');
    expect(await cli.json(['versions'])).toMatchObject([{ serial: 1 }, { serial: 2 }]);
  });

  it('never makes an empty ledger silently', async () => {
    const { code, stderr } = await cli.attempt(['states', '--yes']);
    expect(code).toBe(1);
    expect(stderr).toContain('TFLEDGER_URL');
    expect(filesInHome()).toEqual([]);
  });

  it('stops on a wrong or missing master key, and makes no new one', async () => {
    await (await serve()).kill('SIGTERM');
    const start = ['serve', '--port', '0'];
    const wrong = await cli.attempt(start, {
      env: { TFLEDGER_MASTER_KEY: randomBytes(32).toString('base64') },
    });
    expect(wrong).toMatchObject({ code: 1, stderr: expect.stringMatching(/master key/) });

    rmSync(masterKeyFile()!);
    expect(await cli.attempt(start)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/master key is missing/),
    });
    expect(masterKeyFile()).toBeUndefined();
  });

  it('exits when its port is taken', async () => {
    const [, port] = /127\.0\.0\.1:(\d+)/.exec((await serve()).stdout)!;
    expect(await cli.attempt(['serve', '--port', port!])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('the port is in use'),
    });
  });

  it('names the remedy for a mistaken URL, command or file', async () => {
    const [url] = /127\.0\.0\.1:\d+/.exec((await serve()).stdout)!;
    const errorOf = async (args: string[], env = {}) => (await cli.attempt(args, { env })).stderr;
    expect(await errorOf(['states'], { TFLEDGER_URL: `https://${url}` })).toContain('http://');
    expect(await errorOf(['states'], { TFLEDGER_URL: `http://${url}/ui/` })).toContain('TFLEDGER_URL');
    expect(await errorOf(['init'])).toContain('tfledger env');
    expect(await errorOf(['orphans', 'remove', '-var-file=a.tfvars'])).toContain('after --');
    expect(await errorOf(['verify', '--checkpoint', 'missing.txt'])).toContain('no file missing.txt');
  });

  it('takes the state from the directory that -chdir names', async () => {
    const directory = dirname(tempFile('tfledger.yaml', 'state: theirs'));
    await serve();
    const errorOf = async (...args: string[]) =>
      (await cli.attempt(args, { env: { TFLEDGER_STATE: '' } })).stderr;
    const chdir = `-chdir=${directory}`;
    expect(await errorOf('orphans', 'remove', '--', chdir)).toContain('no state named theirs');
    expect(await errorOf(chdir, 'orphans', 'remove')).toContain('no state named theirs');
    expect(await errorOf(`${chdir}/missing`, 'drift', 'check', '--state', 'a')).toContain(
      'missing is not a directory',
    );
  });

  it('follows the log as it grows', async () => {
    await serve();
    await importVersion(1);
    const following = cli.spawn(['log', '--follow']);
    await following.waitForOutput(/StateImported.*version=1/);
    await importVersion(2);
    await following.waitForOutput(/StateImported.*version=2/);
    expect(following.stdout.trim().split('\n')).toHaveLength(2);
  });
});
