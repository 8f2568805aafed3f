import { Ledger } from '../support/index.js';
import { stateText } from '../support/state-files.js';

const PHRASE = 'marmalade-otter-stairwell';
const CONTEXT = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: false, args: [] };
const READS_DB = { dependencies: [{ name: 'db', state: 'db' }] };

/** `app` holds a copy of a secret of `db`, and its last apply ran from main. */
async function site() {
  const ledger = await Ledger.start();
  await ledger.writeState(
    'db',
    stateText({}, { outputs: { phrase: { value: PHRASE, type: 'string', sensitive: true } } }),
  );
  await ledger.writeState('app', stateText({ 'terraform_data.a': { attributes: { input: PHRASE } } }));
  const change = { actions: ['create'], before: null, after: { input: PHRASE } };
  const plan = {
    format_version: '1.2',
    errored: false,
    resource_changes: [{ address: 'terraform_data.b', mode: 'managed', type: 'terraform_data', change }],
  };
  const run = async (branch: string, terragrunt?: object, command = 'plan'): Promise<string> => {
    const context = { ...CONTEXT, git: { commit: 'a'.repeat(40), branch, dirty: false }, terragrunt };
    const { id, token } = await ledger.api('/states/app/runs', { body: { command, context } });
    const body = command === 'plan' ? plan : { ...plan, resource_changes: [] };
    await ledger.api(`/runs/${id}/artifacts/plan-json`, { method: 'PUT', body, token });
    const applies = [{ type: 'PlanApproved', how: 'auto-approve' }, { type: 'ApplyStarted' }];
    const records = [
      { type: 'PlanRecorded', mode: 'normal', refreshed: true, targets: [] },
      ...(command === 'apply' ? applies : []),
      { type: 'RunFinished', outcome: 'succeeded', exitCode: 0 },
    ].map((record) => ({ ...record, at: 0 }));
    await ledger.api(`/runs/${id}/records`, { body: { first: 0, records }, token });
    return id;
  };
  await run('main', undefined, 'apply');
  const readers = async () =>
    (await ledger.api('/states/db/links')).items.map(({ consumer }: any) => consumer);
  const shows = async (path: string) => JSON.stringify(await ledger.api(path)).includes(PHRASE);
  return { ledger, run, readers, shows };
}

const OBJECT = '/states/app/objects?address=terraform_data.a';

describe('the dependencies that runs report', () => {
  it('count only in their own run while that is a plan from another branch', async () => {
    const { run, readers, shows } = await site();
    expect(await shows(`/runs/${await run('feature')}/changes`)).toBe(true);
    expect(await shows(`/runs/${await run('feature', READS_DB)}/changes`)).toBe(false);
    expect([await readers(), await shows(OBJECT)]).toEqual([[], true]);
    await run('feature', READS_DB, 'apply');
    expect([await readers(), await shows(OBJECT)]).toEqual([['app'], false]);
  });

  it('stand while they are not known, end without Terragrunt, and are the same after a rebuild', async () => {
    const { ledger, run, readers, shows } = await site();
    await run('main', READS_DB);
    await run('main', {});
    await ledger.kill();
    ledger.removeReadModels();
    await ledger.restart();
    expect([await readers(), await shows(OBJECT)]).toEqual([['app'], false]);
    await run('main');
    expect([await readers(), await shows(OBJECT)]).toEqual([[], false]);
    await run('main', READS_DB);
    expect(await readers()).toEqual(['app']);
  });
});
