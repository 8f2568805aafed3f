import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerClient } from '#client';
import { describeEachEngine, Ledger, tempDir, tempFile } from '../support/index.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const SECRET = 'hunter2-hunter2';
const post = (id: string) => ({ method: 'POST', where: ({ body }: any) => body.id === id });

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a failed apply', (engine) => {
  describe('with identical instances, once its directory and its API are gone', () => {
    let stack: RuledStack;
    let run: any;
    let marker: string;
    let elsewhere: ReturnType<Ledger['cliIn']>;

    beforeAll(async () => {
      marker = join(tempDir(), 'provisioned');
      stack = await RuledStack.start(
        ledger,
        engine,
        `variable "password" { sensitive = true }
resource "restapi_object" "same" {
  count = 5
  path  = "/things"
  data  = jsonencode({ kind = "same" })
  provisioner "local-exec" { command = "touch ${marker}" }
}
${restObject('busy', 'n = 1')}
${restObject('denied', 'password = var.password', 'depends_on = [restapi_object.busy]')}`,
        'retry: [{ match: busy, backoff: 10ms }]',
      );
      stack.workspace.write({
        'backend.tf': `terraform {
  backend "http" {
    address  = "${ledger.url}/state/${stack.state}"
    password = "${ledger.token}"
  }
}`,
      });
      stack.api.fail(
        { method: 'POST', where: ({ body }) => body?.kind === 'same', skip: 2, times: 2 },
        507,
        'full',
      );
      stack.api.fail({ ...post('busy'), times: 2 }, 409, 'busy');
      stack.api.fail(post('denied'), 403, `${SECRET} is too weak`);
      expect((await stack.cli.attempt(['apply', '--yes', `-var=password=${SECRET}`])).code).toBe(1);
      run = await latestRun(ledger, stack.state);
      rmSync(marker);
      rmSync(stack.workspace.dir, { recursive: true });
      await stack.api.stop();
      elsewhere = ledger.cli.with({
        env: { TFLEDGER_ENGINE: stack.workspace.enginePath, ...ledger.backendEnv(stack.state) },
      });
    });

    it('replays exactly, and runs no provisioner, shows no secret and leaves nothing behind', async () => {
      const events = await ledger.eventTypes(stack.state);
      const TMPDIR = tempDir();
      const { output, stdout } = await elsewhere.run(['replay', run.id, '--json'], { env: { TMPDIR } });

      const report = JSON.parse(stdout);
      expect(report).toMatchObject({ reproduced: true, approximate: false, state: { differences: [] } });
      expect(report.diagnostics.repeated).toEqual(run.diagnostics);
      expect(report.diagnostics.repeated).toHaveLength(3);
      expect(report.skippedProvisioners).toHaveLength(3);
      expect(output).not.toContain(SECRET);
      expect(existsSync(marker)).toBe(false);
      expect(await ledger.eventTypes(stack.state)).toEqual(events);
      expect(readdirSync(TMPDIR).filter((name) => name.startsWith('tfledger-'))).toEqual([]);
    });

    it('is walked through without an engine, with the state at each step', async () => {
      const steps = await ledger.cli.json(['replay', run.id, '--step']);
      expect(steps).toHaveLength(7);
      let created = 0;
      for (const { status, address, state } of steps) {
        if (status === 'succeeded') created++;
        expect(state).toHaveLength(created);
        expect(state.filter(({ changed }: any) => changed).map((object: any) => object.address)).toEqual(
          status === 'succeeded' ? [address] : [],
        );
      }
      expect(created).toBe(4);
      expect(JSON.stringify(steps)).not.toContain(SECRET);

      const { stdout } = await ledger.cli.run(['replay', run.id, '--until', 'restapi_object.busy']);
      expect(stdout).toContain('Attempt 3: succeeded');
      expect(stdout).toContain('* restapi_object.busy: {');
      expect(stdout).not.toContain('restapi_object.denied');
      const walked = await ledger.cli.run(['replay', run.id, '--step']);
      expect(walked.stdout.match(/is too weak/g)).toHaveLength(1);
      const mistyped = await ledger.cli.attempt(['replay', run.id, '--until', 'restapi_object.bussy']);
      expect(mistyped.stderr).toContain('Did you mean restapi_object.busy');
    });

    it('streams its attempts from a cursor', async () => {
      const { steps } = new LedgerClient({ url: ledger.url, token: ledger.token });
      const attempts = await steps.attempts(run.id).all();
      expect(attempts.filter(({ address }) => address === 'restapi_object.busy')).toMatchObject([
        { attempt: 1, outcome: 'failed', retryable: true },
        { attempt: 2, outcome: 'failed', retryable: true },
        { attempt: 3, outcome: 'succeeded' },
      ]);
      const rest = [];
      for await (const attempt of steps.followAttempts(run.id, { cursor: attempts[2]!.cursor })) {
        if (rest.push(attempt) === attempts.length - 3) break;
      }
      expect(rest).toEqual(attempts.slice(3));
    });

    it('is classified by other rules, with no answer invented', async () => {
      const rules = tempFile('other.yaml', 'retry: [{ match: busy, retryable: false }, { match: "403" }]');
      const failures = await ledger.cli.json(['replay', run.id, '--rules', rules]);
      const decisions = (name: string) =>
        failures
          .filter(({ address }: any) => address.includes(name))
          .map(({ otherRules }: any) => otherRules.decision);
      expect(decisions('busy')).toEqual(['stop', 'not-reached']);
      expect(decisions('denied')).toEqual(['retry-unrecorded']);
      expect(decisions('same')).toEqual(['stop', 'stop']);
    });
  });

  it('is resumed for exactly its remainder, unless that was edited', async () => {
    const resources = (size: number) => `variable "zone" {}
${restObject('done', 'n = 1')}
${restObject('failed', `zone = var.zone, size = ${size}`)}
${restObject('blocked', 'parent = restapi_object.failed.id')}
output "both" { value = [restapi_object.done.id, restapi_object.blocked.id] }`;
    const stack = await RuledStack.start(ledger, engine, resources(1), '');
    const { api, cli, workspace } = stack;
    api.fail(post('failed'));
    await cli.attempt(['apply', '--yes', '-var=zone=west']);
    const { id } = await latestRun(ledger, stack.state);
    api.heal();
    api.objects.set('done', { id: 'done', n: 99 });
    api.requests.length = 0;

    workspace.write({ 'main.tf': resources(2) });
    const refused = await cli.attempt(['resume', id]);
    expect(refused.code).toBe(1);
    expect(refused.stderr).toContain(
      'restapi_object.failed: create with other values\n    ~ data.size: 1 -> 2',
    );
    expect(api.requests).toEqual([]);

    workspace.write({ 'main.tf': resources(1) });
    const resumed = await cli.json(['resume', id]);
    expect(resumed).toMatchObject({ finished: true, staleOutputs: [] });
    expect(api.requests.filter(({ method }) => method !== 'GET').map(({ body }) => body)).toEqual([
      { id: 'failed', zone: 'west', size: 1 },
      { id: 'blocked', parent: 'failed' },
    ]);
    expect(api.objects.get('done')).toEqual({ id: 'done', n: 99 });
    expect(JSON.parse(String(await ledger.readState(stack.state))).outputs.both.value).toEqual([
      'done',
      'blocked',
    ]);
    expect(await ledger.api(`/runs/${resumed.run}`)).toMatchObject({
      status: 'succeeded',
      resumes: id,
      approval: { how: 'resumed', original: { run: id, how: 'auto-approve' } },
    });
    expect((await cli.run(['resume', id])).stderr).toContain('there is nothing to resume');
  });
});
