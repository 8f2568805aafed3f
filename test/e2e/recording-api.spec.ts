import { text } from 'node:stream/consumers';
import { Ledger, serveOnLoopback, stateOf, waitFor } from '../support/index.js';

const CONTEXT = {
  engine: { name: 'terraform', version: '1.15.5' },
  providers: [],
  tapped: true,
  args: [],
  git: { commit: 'c0ffee'.repeat(6), branch: 'main', dirty: false },
};
const LOCK = { ID: 'lock-1', Operation: 'OperationTypeApply', Who: 'ci@host', Version: '1.15.5' };
const stateFile = (serial: number) => ({ version: 4, serial, lineage: 'l', outputs: {}, resources: [] });

const started = (call: number, operation: string, config: object = {}) => ({
  type: 'CallStarted',
  call,
  method: 'ApplyResourceChange',
  operation,
  provider: 'example.com/acme/db',
  resourceType: 'db_user',
  address: 'db_user.a',
  request: { config: { value: config } },
});
const finished = (outcome: string) => ({ type: 'RunFinished', outcome, exitCode: 0 });
const planned = (more: object = {}) => ({
  type: 'PlanRecorded',
  mode: 'normal',
  refreshed: true,
  targets: [],
  ...more,
});

describe('the recording API', () => {
  let ledger: Ledger;
  beforeAll(async () => void (ledger = await Ledger.start()));

  const codeOf = async (response: Promise<Response>) => ((await (await response).json()) as any).code;
  const tokenFor = async (name: string, role: string, scope = '*') =>
    (await ledger.cli.json(['token', 'create', name, '--role', role, '--scope', scope])).token;

  async function start(state: string, request: object = {}, starter = ledger.token) {
    const body = { command: 'apply', context: CONTEXT, ...request };
    const session = await ledger.api(`/states/${state}/runs`, { body, token: starter });
    const { id, token } = session;
    let next = session.nextRecord;
    const append = (first: number, records: object[]) =>
      ledger.fetch(`/api/v1/runs/${id}/records`, {
        token,
        body: { first, records: records.map((record) => ({ at: 1, ...record })) },
      });
    const send = async (...records: object[]) => {
      const receipt: any = await (await append(next, records)).json();
      expect(receipt.nextRecord).toBe((next += records.length));
      return receipt;
    };
    const uploadPlan = (plan: object) =>
      ledger.api(`/runs/${id}/artifacts/plan-json`, {
        method: 'PUT',
        token,
        body: { format_version: '1.2', errored: false, ...plan },
      });
    return { ...session, append, send, uploadPlan };
  }

  it('takes null for the parts of a context that a program does not know', async () => {
    const context = { ...CONTEXT, git: null, encryptsState: null };
    expect(await start('nulls', { context })).toHaveProperty('id');
  });

  it('refuses a role before it looks at the name of the state', async () => {
    const path = `/api/v1/states/${'x'.repeat(300)}/runs`;
    const body = { command: 'plan', context: CONTEXT };
    const token = await tokenFor('only-reads', 'reader');
    expect(await codeOf(ledger.fetch(path, { body }))).toBe('bad_state_name');
    expect(await codeOf(ledger.fetch(path, { body, token }))).toBe('forbidden');
  });

  it('lists batches and heartbeats in the log only when asked for them', async () => {
    const run = await start('quiet');
    await run.send(started(1, 'read'));
    await run.send();
    const typesIn = async (filter: string) =>
      (await ledger.api(`/log?run=${run.id}${filter}`)).items.map(({ type }: any) => type);
    expect(await typesIn('')).toEqual(['RunStarted']);
    expect(await typesIn('&type=RecordsStored&type=RunHeartbeat')).toEqual(['RecordsStored', 'RunHeartbeat']);
  });

  it('stores each record once, however batches are repeated or regrouped', async () => {
    const run = await start('batches');
    const records = [1, 2, 3].map((call) => started(call, 'read'));
    for (const [first, end] of [
      [0, 2],
      [0, 2],
      [1, 3],
    ] as const)
      await run.append(first, records.slice(first, end));
    expect(await codeOf(run.append(5, records))).toBe('record_gap');
    expect(await codeOf(run.append(3, [{ ...started(4, 'read'), request: { config: 7 } }]))).toBe(
      'bad_batch',
    );
    const first = await ledger.api(`/runs/${run.id}/calls?limit=2`);
    const second = await ledger.api(`/runs/${run.id}/calls?cursor=${first.nextCursor}`);
    expect([...first.items, ...second.items].map(({ call }) => call)).toEqual([1, 2, 3]);
  });

  it('names the run and its commit on locks and versions', async () => {
    const { id, token } = await start('named');
    await ledger.fetch('/state/named', { method: 'LOCK', token, body: LOCK });
    await ledger.fetch('/state/named?ID=lock-1', { token, body: stateFile(1) });
    const origin = { runId: id, commit: CONTEXT.git.commit };
    expect((await ledger.api('/states/named')).lock).toMatchObject(origin);
    expect((await ledger.api('/states/named/versions')).items).toMatchObject([origin]);
    const refused: any = await (
      await ledger.fetch('/state/named', { method: 'LOCK', body: { ID: 'other' } })
    ).json();
    expect(refused.Info).toContain(`tfledger recover ${id}`);
  });

  it('shows a plain engine command as a run', async () => {
    await ledger.fetch('/state/plain', { method: 'LOCK', body: LOCK });
    await ledger.fetch('/state/plain?ID=lock-1', { body: stateFile(1) });
    await ledger.fetch('/state/plain', { method: 'UNLOCK', body: LOCK });
    await ledger.writeState('plain', stateFile(2));
    const runs = await ledger.cli.json(['runs', '--state', 'plain']);
    expect(runs).toMatchObject([
      { command: 'write', status: 'finished', versions: [2] },
      { command: 'apply', status: 'finished', recorded: false, versions: [1] },
    ]);
    expect((await ledger.cli.run(['run', runs[1].id.slice(0, 8)])).stdout).toContain('apply (not recorded)');
  });

  it("confines a run's token to its run, and lets it only deposit once the run is over", async () => {
    const [run, other] = [await start('confined'), await start('confined')];
    const { token } = run;
    await ledger.writeState('neighbour', stateFile(1));
    expect((await ledger.fetch('/state/neighbour', { token })).status).toBe(200);
    expect((await ledger.fetch('/state/neighbour', { token, body: stateFile(2) })).status).toBe(403);
    expect((await ledger.fetch('/api/v1/tokens', { token })).status).toBe(403);
    const heartbeat = { token, body: { first: 0, records: [] } };
    expect((await ledger.fetch(`/api/v1/runs/${other.id}/records`, heartbeat)).status).toBe(403);
    await expect(start('confined', {}, token)).rejects.toThrow(/403/);

    await run.send(finished('failed'));
    await ledger.fetch('/state/confined', { method: 'LOCK', token: other.token, body: LOCK });
    await ledger.fetch('/state/confined', { method: 'UNLOCK', token, body: '' });
    expect((await ledger.api('/states/confined')).lock.runId).toBe(other.id);
    expect(await codeOf(ledger.fetch('/state/confined', { token }))).toBe('run_fenced');
    expect((await ledger.fetch('/state/confined?ID=lock-1', { token, body: stateFile(1) })).status).toBe(409);
    expect((await ledger.api('/states/confined/rejected-writes')).items).toMatchObject([
      { reason: 'fenced' },
    ]);
    expect(await run.send(started(1, 'create'))).toMatchObject({ fenced: true });
  });

  it("ends the event streams of a run's token with the run", async () => {
    const run = await start('following');
    const stream = await ledger.fetch('/api/v1/events?state=following', { token: run.token });
    const ended = stream.text().catch(() => 'ended');
    await run.send(finished('failed'));
    expect(await ended).toBe('ended');
  });

  describe('after a purge', () => {
    async function purge(state: string) {
      await ledger.api(`/states/${state}`, { method: 'DELETE' });
      await ledger.api(`/states/${state}/purge`, { method: 'POST' });
    }

    async function recordPlan(state: string, plan: object) {
      const run = await start(state, { command: 'plan' });
      await run.uploadPlan(plan);
      await run.send(planned(), finished('planned'));
      return run.id;
    }

    const change = (name: string, actions: string[], before: object | null, after: object) => ({
      address: `test_thing.${name}`,
      mode: 'managed',
      type: 'test_thing',
      name,
      change: { actions, before, after },
    });

    it("keeps the state's secrets hidden in a consumer's plan that was never applied", async () => {
      const secret = 'hunter2-hunter2';
      const outputs = { x: { value: secret, type: 'string', sensitive: true } };
      await ledger.writeState('producer', { ...stateFile(1), outputs });
      const remote = {
        address: 'data.terraform_remote_state.db',
        mode: 'data',
        type: 'terraform_remote_state',
        values: { config: { address: `${ledger.url}/state/producer` }, outputs: { x: secret } },
      };
      const id = await recordPlan('consumer', {
        prior_state: { values: { root_module: { resources: [remote] } } },
        resource_changes: [change('app', ['create'], null, { greeting: secret, colour: 'turquoise' })],
      });
      const shown = async () => {
        const changes = JSON.stringify(await ledger.api(`/runs/${id}/changes`));
        return [changes.includes('turquoise'), changes.includes(secret)];
      };
      expect(await shown()).toEqual([true, false]);
      await purge('producer');
      expect(await shown()).toEqual([true, false]);
      await ledger.api('/rebuild', { method: 'POST' });
      expect(await shown()).toEqual([true, false]);
    });

    it('starts drift and secrets afresh, and still delivers the webhooks that were due', async () => {
      let isUp = false;
      const received: any[] = [];
      const receiver = await serveOnLoopback((request, response) => {
        void text(request).then((body) => {
          if (isUp) received.push(JSON.parse(body));
          response.writeHead(isUp ? 204 : 503).end();
        });
      });
      await ledger.api('/webhooks', { body: { name: 'purged', url: receiver.url, scope: 'reborn' } });
      async function live(name: string) {
        const thing = { id: name, password: `secret-of-${name}`, size: 1 };
        await ledger.writeState('reborn', stateOf(1, { [name]: thing }));
        await recordPlan('reborn', {
          resource_drift: [change(name, ['update'], thing, { ...thing, size: 2 })],
        });
      }
      const listed = async (what: string) => (await ledger.api(`/states/reborn/${what}`)).items;

      await live('old');
      expect(await listed('drift')).toMatchObject([{ id: 1, address: 'test_thing.old' }]);
      expect(await listed('secrets')).toMatchObject([{ address: 'test_thing.old', writes: 1 }]);
      await purge('reborn');
      isUp = true;
      await live('new');

      for (const rebuilt of [false, true]) {
        if (rebuilt) await ledger.api('/rebuild', { method: 'POST' });
        expect(await listed('drift?all=true')).toMatchObject([{ id: 1, address: 'test_thing.new' }]);
        expect(await listed('secrets')).toMatchObject([{ address: 'test_thing.new', writes: 1 }]);
      }
      await waitFor('both messages', () => received.length === 2);
      expect(received.map(({ type }) => type)).toEqual(['drift.detected', 'drift.detected']);
      expect(ledger.process.stderr).not.toContain('"level":"error"');
    });
  });

  it("continues a saved plan's run once, and only on its own state", async () => {
    const planFileSha256 = 'ab'.repeat(32);
    const planner = await tokenFor('planner', 'planner');
    const plan = await start('saved', { command: 'plan' }, planner);
    await plan.send(started(1, 'plan'), planned({ planFileSha256 }), finished('planned'));
    await expect(start('saved', { planFileSha256 }, planner)).rejects.toThrow(/403/);
    expect(await start('saved', { command: 'plan', planFileSha256 }, planner)).toMatchObject({
      continued: false,
    });
    await expect(start('elsewhere', { planFileSha256 })).rejects.toThrow(/plan_for_other_state/);
    expect(await start('saved', { planFileSha256 })).toMatchObject({
      id: plan.id,
      continued: true,
      nextRecord: 3,
      nextCall: 2,
    });
    expect(await start('saved', { planFileSha256 })).toMatchObject({ continued: false });
    expect((await plan.append(3, [])).status).toBe(401);
    expect((await ledger.api(`/runs/${plan.id}`)).jobs).toMatchObject([
      { actor: 'planner' },
      { actor: 'admin' },
    ]);
  });

  it('refuses the next apply until a run with unsaved results is dismissed', async () => {
    const run = await start('unsaved');
    await run.send(
      { type: 'ApplyStarted' },
      started(1, 'create'),
      { type: 'CallSucceeded', call: 1 },
      finished('failed'),
    );
    await expect(start('unsaved')).rejects.toThrow(/unrecovered_run/);
    expect((await ledger.cli.attempt(['recover', run.id, '--yes'])).stderr).toMatch(/no plan[^]*--dismiss/);
    await ledger.cli.run(['recover', '--state', 'unsaved', '--dismiss', '--yes']);
    expect(await ledger.api(`/runs/${run.id}`)).toMatchObject({ status: 'dismissed', needsRecovery: false });
    await start('unsaved');
  });

  it('shows whose dismissal came first, to a recovery that it overtook', async () => {
    const run = await start('overtaken');
    await run.send({ type: 'ApplyStarted' }, started(1, 'create'), finished('failed'));
    const front = await serveOnLoopback((request, response) => {
      void text(request).then(async (body) => {
        const { url = '', method } = request;
        if (method === 'POST')
          await ledger.api(`/runs/${run.id}/recovery`, { body: { dismiss: true, reason: 'gone' } });
        const answer = await ledger.fetch(url, { method, body: body ? JSON.parse(body) : undefined });
        response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
      });
    });
    const { stdout } = await ledger.cli.run(['recover', run.id, '--yes'], {
      env: { TFLEDGER_URL: front.url },
    });
    expect(stdout).toMatch(/^Dismissal by admin at .*: gone\n[^]*Nothing to recover/);
  });

  it('refuses it within the lease too, when a killed run has lost its lock', async () => {
    const { token, send } = await start('unlocked');
    await ledger.fetch('/state/unlocked', { method: 'LOCK', token, body: LOCK });
    await send({ type: 'ApplyStarted' }, started(1, 'create'));
    await start('unlocked');
    await ledger.fetch('/state/unlocked', { method: 'UNLOCK', token, body: LOCK });
    await expect(start('unlocked')).rejects.toThrow(/unrecovered_run/);
  });

  it('blocks an apply on a late result of a dismissed run, although another run has had the lock since', async () => {
    const lock = (method: string, token: string, ID: string) =>
      ledger.fetch('/state/late', { method, token, body: { ...LOCK, ID } });
    const dismissed = await start('late');
    await lock('LOCK', dismissed.token, 'a');
    await dismissed.send({ type: 'ApplyStarted' }, started(1, 'update'));
    await ledger.api(`/runs/${dismissed.id}/recovery`, { body: { force: true, dismiss: true } });
    const next = await start('late');
    for (const method of ['LOCK', 'UNLOCK']) await lock(method, next.token, 'b');

    await dismissed.send({
      type: 'CallSucceeded',
      call: 1,
      object: { value: { id: 'x' }, schemaVersion: 0 },
    });
    expect(await next.send({ type: 'ApplyStarted' })).toMatchObject({ blockedBy: dismissed.id });
    expect((await lock('LOCK', next.token, 'c')).status).toBe(423);
  });

  it('blocks an apply that had started before another run lost its lock and its results', async () => {
    const [early, late, dying] = [await start('rivals'), await start('rivals'), await start('rivals')];
    await ledger.fetch('/state/rivals', { method: 'LOCK', token: dying.token, body: LOCK });
    await dying.send({ type: 'ApplyStarted' }, started(1, 'create'));
    expect((await early.send({ type: 'ApplyStarted' })).blockedBy).toBeUndefined();
    await ledger.fetch('/state/rivals', { method: 'UNLOCK', body: LOCK });
    expect((await late.send({ type: 'ApplyStarted' })).blockedBy).toBe(dying.id);

    const lock = () =>
      ledger.fetch('/state/rivals', { method: 'LOCK', token: early.token, body: { ID: 'b' } });
    const refused = await lock();
    expect(refused.status).toBe(423);
    expect(await refused.text()).toContain(`tfledger recover ${dying.id}`);
    await ledger.api(`/runs/${dying.id}/recovery`, { body: { force: true, dismiss: true } });

    // Its plan was made before the dismissal raised the doubt, and may repeat that create.
    expect(await (await lock()).text()).toContain('tfledger doubts');
    const { items } = await ledger.api('/states/rivals/doubts');
    await ledger.api('/states/rivals/doubts/settle', { body: { ids: [items[0].id], how: 'absent' } });
    expect((await lock()).status).toBe(200);
  });

  const notSaved = {
    type: 'EngineDiagnosed',
    diagnostic: { severity: 'error', summary: 'Failed to save state' },
  };
  it.each([
    ['ended', 1, [], false],
    ['killed', 137, [], true],
    ['unwritten', 1, [notSaved], true],
    ['unanswered', 1, [started(2, 'create')], true],
  ])(
    'takes an encrypted write for the whole outcome only if it is: %s',
    async (how, exitCode, more, needsRecovery) => {
      const { id, token, send } = await start(`encrypted-${how}`);
      await send({ type: 'ApplyStarted' }, started(1, 'create'), {
        type: 'CallSucceeded',
        call: 1,
        object: { value: {}, schemaVersion: 0 },
      });
      await ledger.download(`/state/encrypted-${how}`, {
        token,
        body: { serial: 1, encrypted_data: 'AAAA' },
      });
      await send(...more, { ...finished('failed'), exitCode });
      expect(await ledger.api(`/runs/${id}`)).toMatchObject({ needsRecovery });
    },
  );

  it('fences the runs of a revoked token, whoever has its name next, and keeps what they deposit', async () => {
    const { id, token, send } = await start('revoked', {}, await tokenFor('leaked', 'writer'));
    expect(await send({ type: 'ApplyStarted' }, started(1, 'create'))).toMatchObject({ fenced: false });
    await ledger.api('/tokens/leaked', { method: 'DELETE' });
    await tokenFor('leaked', 'writer');

    expect(await codeOf(ledger.fetch('/state/revoked', { token }))).toBe('run_fenced');
    expect(await send({ type: 'CallSucceeded', call: 1 })).toMatchObject({ fenced: true });
    expect(await codeOf(ledger.fetch('/state/revoked', { token, body: stateFile(1) }))).toBe(
      'write_rejected',
    );
    await send(finished('failed'));
    expect(await ledger.api(`/runs/${id}`)).toMatchObject({ needsRecovery: true });
  });

  it('withholds what a provider may have said in a run with no tap and no plan', async () => {
    const run = await start('untapped', { context: { ...CONTEXT, tapped: false } });
    const error = (diagnostic: object) => ({
      type: 'EngineDiagnosed',
      diagnostic: { severity: 'error', ...diagnostic },
    });
    await run.send(
      error({ summary: 'refused canary', address: 'db_user.a' }),
      error({ summary: 'Bad syntax' }),
    );
    const shown = JSON.stringify((await ledger.api(`/runs/${run.id}`)).diagnostics);
    expect(shown).not.toContain('canary');
    expect(shown).toMatch(/db_user\.a.*Bad syntax/);
  });

  it('shows no secret of a run, before its plan is known or after, and no run outside the scope', async () => {
    const token = await tokenFor('reader', 'reader', 'secrets');
    const run = await start('secrets');
    const everything = async () =>
      JSON.stringify(
        await Promise.all(
          ['', '/changes', '/calls', '/recovery'].map((path) =>
            ledger.api(`/runs/${run.id}${path}`, { token }),
          ),
        ),
      );
    const diagnostic = { severity: 'error', summary: 'refused canary-variable' };
    await run.send(
      started(1, 'plan', { url: 'https://u:canary-variable@db', name: 'public-name' }),
      { type: 'CallFailed', call: 1, reason: 'error', diagnostics: [diagnostic] },
      { type: 'EngineDiagnosed', diagnostic },
    );
    expect(await everything()).not.toMatch(/canary|public-name/);

    const change = {
      actions: ['create'],
      after: {},
      after_unknown: { made: true },
      after_sensitive: { made: true },
    };
    await run.uploadPlan({
      variables: { word: { value: 'canary-variable' } },
      configuration: { root_module: { variables: { word: { sensitive: true } } } },
      resource_changes: [{ address: 'db_user.a', type: 'db_user', change }],
    });
    const value = { hash: 'canary-schema', copies: 'canary-schema and canary-derived' };
    await run.send(planned(), { type: 'ApplyStarted' }, started(2, 'create', { made: 'canary-derived' }), {
      type: 'CallSucceeded',
      call: 2,
      object: { value, schemaVersion: 0, sensitive: [['hash']] },
    });
    const shown = await everything();
    expect(shown).not.toContain('canary');
    expect(shown).toMatch(/refused \(sensitive\).*public-name/);
    expect(JSON.stringify(await ledger.api(`/runs/${run.id}/calls?reveal=true`))).toContain('canary-schema');

    for (const path of ['calls?reveal=true', 'artifacts/plan-json']) {
      expect((await ledger.fetch(`/api/v1/runs/${run.id}/${path}`, { token })).status).toBe(403);
    }
    expect((await ledger.fetch(`/api/v1/runs/${(await start('other')).id}`, { token })).status).toBe(404);
  });

  it('follows a run until it stops, in the CLI and as a stream', async () => {
    const run = await start('followed');
    await run.send(started(1, 'create'));
    const follower = ledger.cli.spawn(['run', run.id, '--follow']);
    await follower.waitForOutput(/db_user.a.*running/);
    const stream = await ledger.fetch(`/api/v1/runs/${run.id}/calls/events?cursor=1`);
    await run.send({ type: 'CallSucceeded', call: 1 }, finished('succeeded'));
    expect((await follower.finished).stdout).toMatch(/db_user.a.*succeeded/);
    let frames = '';
    for await (const chunk of stream.body!) if ((frames += Buffer.from(chunk)).includes('data:')) break;
    expect(frames).toMatch(/id: 2\ndata: .*"succeeded"/);
  });
});
