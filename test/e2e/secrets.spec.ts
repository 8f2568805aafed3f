import { utimesSync } from 'node:fs';
import { ECHO_REQUIREMENT, initWithEchoProvider } from '../support/echo-provider/index.js';
import { describeEachEngine, Ledger, stateOf, tempFile } from '../support/index.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { stateText } from '../support/state-files.js';

const APPLY = ['apply', '-auto-approve'];
const MASK = '*****FILTERED*****';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

const secretsOf = (state: string, ...args: string[]) =>
  ledger.cli.json(['secrets', '--state', state, ...args]);
const typesOf = (secret: any): string[] => secret.history.map(({ type }: any) => type);

async function writePasswords(state: string, passwords: (string | null)[], into = ledger): Promise<void> {
  for (const [index, password] of passwords.entries()) {
    await into.writeState(state, stateOf(index + 1, { db: { id: 'db-1', password } }));
  }
}

describe('the history of secrets in state', () => {
  it('never counts a placeholder as a write', async () => {
    await writePasswords('masked', ['CANARY-one', MASK, 'CANARY-one', 'CANARY-two']);
    const secrets = await secretsOf('masked');
    expect(secrets).toMatchObject([
      { address: 'test_thing.db', path: 'password', writes: 2, unreadableReads: 1, reused: false },
    ]);
    expect(secrets[0]).toMatchObject({
      lastWritten: { version: 4, actor: 'admin' },
      outsideChangesUndetectable: true,
    });
    expect(JSON.stringify([secrets, await ledger.cli.json(['log', '--state', 'masked'])])).not.toMatch(
      /CANARY|print|hash/,
    );
  });

  it('notices an old value coming back, and a removal', async () => {
    await writePasswords('reused', ['CANARY-three', 'CANARY-four', 'CANARY-three', null]);
    const [secret] = await secretsOf('reused');
    expect(secret).toMatchObject({ writes: 3, reused: true, cleared: true });
    expect(typesOf(secret)).toEqual(['written', 'written', 'written', 'cleared']);
  });

  it('follows a move, and dates an imported secret by its file', async () => {
    const file = tempFile('old.tfstate', stateOf(1, { old: { id: 'db-1', password: 'CANARY-five' } }));
    const written = new Date(Date.now() - 100.5 * 86_400_000);
    utimesSync(file, written, written);
    await ledger.cli.run(['import', '--state', 'aged', file]);
    await ledger.writeState(
      'aged',
      stateOf(2, { moved: { id: 'db-1', password: 'CANARY-five' }, fresh: { password: 'CANARY-six' } }),
    );
    expect(await secretsOf('aged', '--older-than', '90d')).toMatchObject([
      { address: 'test_thing.moved', writes: 1, ageDays: 100 },
    ]);
    expect(await secretsOf('aged', '--older-than', '101d')).toEqual([]);
  });

  it('dates a secret by its write, not by the version that first marks it', async () => {
    const marks = [[], [], [[{ type: 'get_attr', value: 'seed' }]]];
    for (const [index, sensitive_attributes] of marks.entries()) {
      const attributes = { id: 'db-1', seed: 'CANARY-seed', size: index };
      await ledger.writeState(
        'late',
        stateText({ 'x.a': { attributes, sensitive_attributes } }, { serial: index + 1 }),
      );
    }
    expect(await secretsOf('late')).toMatchObject([{ path: 'seed', writes: 1, lastWritten: { version: 1 } }]);
  });

  it('names other uses within scope, but none where a reader could see the value', async () => {
    const password = 'CANARY-shared';
    await ledger.writeState('team/a', stateOf(1, { db: { password, note: password } }));
    await ledger.writeState('other/b', stateOf(1, { db: { password } }));
    await ledger.writeState('team/in-clear', stateOf(1, { db: { note: password } }));
    const copy = { state: 'team/a', address: 'test_thing.db', path: 'note' };
    expect((await secretsOf('team/a'))[0].alsoUsedAt).toEqual([
      copy,
      { ...copy, state: 'other/b', path: 'password' },
    ]);

    const { token } = await ledger.api('/tokens', {
      body: { name: 'team', role: 'reader', scope: 'team/*' },
    });
    expect((await ledger.api('/states/team%2Fa/secrets', { token })).items[0].alsoUsedAt).toEqual([copy]);
  });

  it('hides the keys of a sensitive map, also once they are gone, unless asked to reveal them', async () => {
    const write = (serial: number, logins: object) => {
      const attributes = { id: 'db-1', logins, env: { DB_PASSWORD: 'CANARY-env' } };
      const sensitive_attributes = [[{ type: 'get_attr', value: 'logins' }]];
      return ledger.writeState(
        'keys',
        stateText({ 'x.a': { attributes, sensitive_attributes } }, { serial }),
      );
    };
    await write(1, { 'CANARY-alice': { password: 'CANARY-env' }, 'CANARY-bob': 'CANARY-seven' });
    await write(2, { 'CANARY-alice': { password: 'CANARY-env' } });
    const secrets = await secretsOf('keys');
    expect(secrets.map(({ path }: any) => path)).toEqual([
      'logins["(sensitive)"].password',
      'logins["(sensitive)"]',
      'env.DB_PASSWORD',
    ]);
    expect(secrets[2].alsoUsedAt).toMatchObject([{ path: secrets[0].path }]);
    expect(JSON.stringify(secrets)).not.toContain('CANARY');

    expect((await secretsOf('keys', '--reveal'))[1].path).toContain('CANARY-bob');
    const { token } = await ledger.api('/tokens', { body: { name: 'keys', role: 'reader' } });
    expect((await ledger.fetch('/api/v1/states/keys/secrets?reveal=true', { token })).status).toBe(403);
  });

  it('is the same after a rebuild, and when the reactors go through the log again', async () => {
    const own = await Ledger.start();
    await writePasswords('again', ['CANARY-a', MASK, 'CANARY-b', 'CANARY-a'], own);
    const { items: before } = await own.api('/states/again/secrets');
    await own.kill('SIGTERM');
    own.removeReadModels();
    await own.restart();
    await own.cli.run(['rebuild']);
    expect((await own.api('/states/again/secrets')).items).toEqual(before);
    expect(typesOf(before[0])).toEqual(['written', 'unreadable', 'written', 'written']);
  });
});

describeEachEngine('the history of secrets in recorded runs', (engine) => {
  it.each([
    [
      'with a rule',
      `resources:\n  - { type: restapi_object, write_only: [{ path: data.token, placeholder: "${MASK}" }] }\n`,
    ],
    ['without one', ''],
  ])('counts the writes of a secret that the API masks, %s', async (_how, rules) => {
    const thing = (token: string) => restObject('a', `token = sensitive("${token}")`);
    const stack = await RuledStack.start(ledger, engine, thing('CANARY-first'), rules);
    stack.api.mask('token');
    await stack.cli.run(APPLY);
    await stack.cli.run(APPLY);
    stack.workspace.write({ 'main.tf': thing('CANARY-second') });
    await stack.cli.run(APPLY);

    const [{ id: runId }] = await stack.cli.json(['runs']);
    const secret = (await stack.cli.json(['secrets', 'restapi_object.a'])).find(
      ({ path }: any) => path === 'data.token',
    );
    expect(secret).toMatchObject({ writes: 2, outsideChangesUndetectable: true, lastWritten: { runId } });
  });

  it('hides what only a rule calls a secret, before and after the run that declares it', async () => {
    const thing = (seed: string) => restObject('a', `seed = "${seed}", colour = "green"`);
    const stack = await RuledStack.start(ledger, engine, thing('CANARY-before'), '');
    await stack.cli.run(APPLY);
    const rules = `resources:\n  - { type: restapi_object, write_only: [data.seed] }\n`;
    stack.workspace.write({ 'main.tf': thing('CANARY-during'), 'tfledger.yaml': rules });
    await stack.cli.run(APPLY);
    const calls = await stack.calls('update');
    expect(calls).toHaveLength(1);
    const state = JSON.parse((await ledger.readState(stack.state)).toString());
    const later = JSON.stringify({ ...state, serial: state.serial + 1 }).replaceAll('during', 'after');
    await ledger.writeState(stack.state, later);

    const blamed = JSON.stringify(
      await ledger.api(`/states/${encodeURIComponent(stack.state)}/blame?address=restapi_object.a`),
    );
    expect(blamed).toContain('green');
    expect(blamed + JSON.stringify(calls)).not.toContain('CANARY');
  });

  it('keeps write-only values by fingerprint, and warns of one that will not be written', async () => {
    const thing = (settings: string) => ({
      'main.tf': `${ECHO_REQUIREMENT}resource "echo_thing" "a" {\n${settings}\n}`,
    });
    const workspace = ledger.workspace(engine, `write-only/${engine}`, thing('secret_wo = "CANARY-first"'));
    await initWithEchoProvider(workspace);
    const cli = ledger.cliIn(workspace);
    await cli.run(APPLY);

    workspace.write(thing('secret_wo = "CANARY-second"'));
    expect((await cli.run(APPLY)).stderr).toContain(
      'secret_wo of echo_thing.a has a new value, which this plan will not write',
    );
    expect(await cli.json(['secrets'])).toMatchObject([{ path: 'secret_wo', writes: 1, writeOnly: true }]);

    expect((await cli.run([...APPLY, '-replace=echo_thing.a'])).stderr).not.toContain('will not write');
    workspace.write(thing(''));
    await cli.run(APPLY);
    expect(typesOf((await cli.json(['secrets']))[0])).toEqual(['written', 'written', 'cleared']);
  });
});
