// What earlier releases stored must stay usable. Never change a release's folder to make these pass.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { stringifyJson } from '#core';
import {
  Cli,
  describeWithTools,
  isolatedLedgerEnv,
  Ledger,
  lockInfo,
  Postgres,
  Program,
  PROJECT_ROOT,
  requireTool,
  stateOf,
  tempDir,
  Workspace,
} from '../support/index.js';
import { ask, digestOf } from './answers.js';
import { coverageGaps, storedEventTypes } from './event-types.js';
import { readReleased, type Release, releaseNames, RELEASES_DIR, statePath } from './release.js';

const YEAR_MS = 365 * 86_400_000;

describe.each(releaseNames())('the store of release %s', (name) => {
  const directory = join(RELEASES_DIR, name);
  const release = readReleased<Release>(directory, 'release.json');
  const answers = readReleased<Record<string, object>>(directory, 'answers.json');
  const { checkpoint, failedRun, killedRun, writableState } = release;
  // Leases and ages follow the clock, so the server always runs a year after the release.
  const settings = {
    TFLEDGER_MASTER_KEY: release.testMasterKey,
    NODE_OPTIONS: `--import=${pathToFileURL(join(PROJECT_ROOT, 'test/compatibility/shift-clock.js'))}`,
    CLOCK_SHIFT_MS: String(Date.parse(release.writtenAt) + YEAR_MS - Date.now()),
  };

  function copyOfStore(): string {
    const data = join(tempDir('release'), 'data');
    mkdirSync(data);
    writeFileSync(join(data, 'ledger.sqlite'), gunzipSync(readFileSync(join(directory, 'ledger.sqlite.gz'))));
    return data;
  }

  async function expectAnswers(ledger: Ledger): Promise<void> {
    for (const [path, answer] of Object.entries(answers))
      expect({ [path]: await ask(ledger, path) }).toMatchObject({ [path]: answer });
  }

  async function expectFiles(ledger: Ledger): Promise<void> {
    for (const [path, digest] of Object.entries(release.files))
      expect([path, await digestOf(ledger, path)]).toEqual([path, digest]);
  }

  async function expectSound(ledger: Ledger): Promise<void> {
    const report = await ledger.api(`/verify?checkpoint=${checkpoint}`, { method: 'POST' });
    expect(report).toMatchObject({ ok: true, faults: [] });
  }

  it('holds every event type of its release, or says why not', async () => {
    expect(coverageGaps(release, await storedEventTypes(copyOfStore()))).toEqual([]);
  });

  describe('when it is only read', () => {
    let ledger: Ledger;
    beforeAll(async () => {
      ledger = await Ledger.start({ ...settings, TFLEDGER_DATA: copyOfStore() });
    });

    it('verifies against its checkpoint', () => expectSound(ledger));

    it('gives the recorded answers, also after a rebuild', async () => {
      await expectAnswers(ledger);
      await ledger.api('/rebuild', { method: 'POST' });
      await expectAnswers(ledger);
    });

    it('counts from its stored plans what it did not count itself', async () => {
      const { items } = await ask(ledger, statePath(failedRun.state, '/runs'));
      expect(items).toMatchObject([
        { effects: { plan: 'complete', objects: { create: 2 } }, applier: 'admin' },
      ]);
    });

    it('returns every version and refused write byte for byte', () => expectFiles(ledger));

    it('hides its secrets', async () => {
      const secretsIn = async (paths: string[]): Promise<string[]> => {
        const text = stringifyJson(await Promise.all(paths.map((path) => ask(ledger, path))));
        return release.secrets.filter((secret) => text.includes(secret));
      };
      const paths = Object.keys(answers);
      expect(await secretsIn([...paths, '/log?limit=1000'])).toEqual([]);
      const revealing = paths.filter((path) => /\/(objects|blame)\?/.test(path));
      expect(await secretsIn(revealing.map((path) => `${path}&reveal=true`))).toEqual(release.secrets);
    });

    it('knows its tokens', async () => {
      const statusOf = async (token: string, path: string) =>
        (await ledger.fetch(`/api/v1${statePath(writableState, path)}`, { token })).status;
      const { reader, revoked } = release.tokens;
      expect([
        await statusOf(reader, ''),
        await statusOf(reader, '/raw'),
        await statusOf(revoked, ''),
      ]).toEqual([200, 403, 401]);
    });

    describeWithTools([failedRun.engine], 'with the engine', () => {
      it('replays its failed run', async () => {
        const cli = ledger.cliIn(new Workspace(failedRun.engine));
        const replay = await cli.json(['replay', failedRun.id, '--state', failedRun.state]);
        expect(replay).toMatchObject({ reproduced: true, approximate: false });
      });
    });
  });

  it('takes a new write, and recovers its killed run', async () => {
    const ledger = await Ledger.start({ ...settings, TFLEDGER_DATA: copyOfStore() });
    const lock = lockInfo();
    const current = (await ledger.readState(writableState)).toString();
    const next = current.replace(/(?<="serial": )\d+/, (serial) => String(Number(serial) + 1));
    await ledger.download(`/state/${writableState}`, { method: 'LOCK', body: lock });
    await ledger.writeState(`${writableState}?ID=${lock.ID}`, next);

    const recovery = await ledger.api(`/runs/${killedRun.id}/recovery`, { body: {} });
    expect(recovery).toMatchObject({ unlocks: true, conflicts: [], inDoubt: [{ cause: 'unanswered' }] });
    const { items } = await ledger.api(statePath(killedRun.state, '/resources'));
    expect(items.map(({ address }: any) => address)).toEqual(killedRun.created);

    await ledger.restart();
    expect(next).not.toBe(current);
    expect((await ledger.readState(writableState)).toString()).toBe(next);
    await expectSound(ledger);
  });

  describeWithTools(['postgres', 'psql'], 'in PostgreSQL', () => {
    it('verifies, gives the recorded answers and files, and takes a new write', async () => {
      const url = await (await Postgres.start()).createDatabase();
      const input = gunzipSync(readFileSync(join(PROJECT_ROOT, 'test/fixtures/postgres', `${name}.sql.gz`)));
      await new Program([requireTool('psql')]).run([url, '--set=ON_ERROR_STOP=1'], {
        input: input.toString(),
      });
      const ledger = await Ledger.start({ ...settings, TFLEDGER_STORE: url });
      await expectAnswers(ledger);
      await expectFiles(ledger);
      await ledger.writeState('newer', stateOf(1, {}));
      await expectSound(ledger);
    });
  });

  it('is restored from its backup to the same checkpoint', async () => {
    const env = { ...isolatedLedgerEnv(), ...settings };
    const restored = await new Cli({ env }).json(['restore', join(directory, 'ledger.backup')]);
    expect(restored).toMatchObject({ ok: true, checkpoint });
    const ledger = await Ledger.start(env);
    await expectAnswers(ledger);
    await expectFiles(ledger);
  });
});

it('tells of an event type that a store lacks without a reason', () => {
  const declared = {
    eventTypes: ['Held', 'Excused', 'Forgotten'],
    absentEventTypes: { Excused: 'It takes a day.' },
  };
  expect(coverageGaps(declared, new Set(['Held', 'Stray']))).toEqual([
    'Forgotten is not in the store, and no reason is given',
    'Stray is in the store, but is not declared',
  ]);
});
