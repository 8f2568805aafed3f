import { Ledger } from '../support/index.js';
import { stateText } from '../support/state-files.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: false, args: [] };
const BUCKET = { id: 'acme-production-logs', acl: 'private' };

describeInBrowser([], 'findings in the UI', () => {
  it('accepts drift, explains a hidden value, and lets only an admin allow it', async () => {
    const [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    const stage = { attributes: { name: '/app/stage', value: 'production' } };
    await ledger.writeState(
      'app',
      stateText({ 'aws_ssm_parameter.stage': stage, 'aws_s3_bucket.logs': { attributes: BUCKET } }),
    );
    const { id, token } = await ledger.api('/states/app/runs', { body: { command: 'drift-check', context } });
    const change = { actions: ['update'], before: BUCKET, after: { ...BUCKET, acl: 'public-read' } };
    const plan = {
      format_version: '1.2',
      errored: false,
      resource_drift: [{ address: 'aws_s3_bucket.logs', type: 'aws_s3_bucket', change }],
    };
    await ledger.api(`/runs/${id}/artifacts/plan-json`, { method: 'PUT', body: plan, token });
    const records = [{ type: 'PlanRecorded', at: 0, mode: 'refresh-only', refreshed: true, targets: [] }];
    await ledger.api(`/runs/${id}/records`, { body: { first: 0, records }, token });

    const object = 'resources?state=app&address=aws_s3_bucket.logs';
    const writer = await ledger.api('/tokens', { body: { name: 'writer', role: 'writer' } });
    const writing = await Visit.to(browser, ledger, object, writer.token);
    await writing.sees(
      [/id.*secret elsewhere.*aws_ssm_parameter.stage value/],
      writing.part('Hidden values'),
    );
    expect(await writing.button('Allow').count()).toBe(0);

    const ui = await Visit.to(browser, ledger, object);
    const confirm = async (button: string, reason: string) => {
      await ui.button(button).click();
      await ui.part('Reason').fill(reason);
      await ui.part('Reason').press('Enter');
    };
    await confirm('Accept', 'It is a website');
    await ui.sees(['Accepted by admin: It is a website'], ui.part('Drift'));
    await confirm('Allow', 'It is the stage');
    await ui.sees([BUCKET.id]);

    await ui.open('findings?state=app');
    await ui.sees(['admin: It is the stage'], ui.part('Allowed values'));
    expect(await ui.accessibilityFindings()).toEqual([]);
    await confirm('Hide again', 'It is not');
    await ui.part('Allowed values').waitFor({ state: 'detached' });
    await ui.open(`search?value=${BUCKET.id}`);
    await ui.sees(['Hidden values are not searched']);
    expect([...ui.problems, ...writing.problems]).toEqual([]);
  });
});
