// Every view and action, in real Chromium, on the history that `npm run demo` builds.
import type { Browser } from 'playwright-core';
import { ACTORS, buildDemo } from '../../examples/demo/history.js';
import { APPLY, Shop, type Stage } from '../../examples/demo/shop.js';
import { TENANTS } from '../../examples/demo/tenants.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const BUILD_TIMEOUT_MS = 600_000;

describeInBrowser(['terraform'], 'the UI on the demo', () => {
  let stage: Stage;
  let browser: Browser;
  let ui: Visit;

  beforeAll(async () => {
    [stage, browser] = await Promise.all([buildDemo(), startBrowser()]);
  }, BUILD_TIMEOUT_MS);

  async function visit(view: string, token?: string): Promise<void> {
    ui = await Visit.to(browser, stage.ledger, view, token);
  }

  async function expectSound(): Promise<void> {
    expect([...(await ui.accessibilityFindings()), ...ui.problems]).toEqual([]);
  }

  const list = async (state: string, what: string): Promise<any[]> =>
    (await stage.ledger.api(`/states/${encodeURIComponent(state)}/${what}`)).items;

  describe('views', () => {
    it('puts what needs attention first', async () => {
      await visit('');
      await ui.sees([`Held by ${ACTORS.operator}`]);
      expect(await ui.part('Needs attention').locator('.badge').allInnerTexts()).toEqual([
        'needs recovery',
        'in doubt',
        'drift',
        'tainted',
        'orphans',
        'locked',
      ]);
      await expectSound();

      await ui.link(/^orphans/).click();
      await ui.sees(['module.web.restapi_object.server[2]', 'count shrunk'], ui.part('Orphans'));
      await ui.sees(['restapi_object.firewall', /open_ports\[1\]\+22/, 'between'], ui.part('Drift'));
      await ui.sees(['restapi_object.standby'], ui.part('Tainted and deposed'));
      await expectSound();
    });

    it('moves through time, and compares any two versions', async () => {
      await visit('history?state=prod/shop');
      await ui.sees(['Replication is stuck']);
      await ui.page.getByRole('slider').fill('3');
      await ui.sees(
        [/keepers.generation−"1"\+"2"/, /result−\(sensitive\)\+\(sensitive\)/],
        ui.part('Differences'),
      );
      await ui.sees(['failed'], ui.part('Timeline'));
      await expectSound();

      await ui.link(/^v1\b/).click();
      await ui.page.getByRole('spinbutton').fill('3');
      await ui.page.waitForURL(/at=1&from=3$/);
      await ui.page.reload();
      await ui.sees([/keepers.generation−"2"\+"1"/]);
    });

    it('shows who set each attribute, and never a secret', async () => {
      await visit('resources?state=prod/shop');
      await ui.page.getByRole('searchbox').fill('login');
      await ui.link('restapi_object.network').waitFor({ state: 'detached' });
      await ui.link('restapi_object.login').click();
      const row = (name: RegExp) => ui.part('Attributes').getByRole('row', { name });
      const commit = (await list('prod/shop', 'versions'))[2].commit.slice(0, 8);
      await ui.sees([`(sensitive)v3${ACTORS.ci}`, commit], row(/^api_data.password/));
      await ui.sees([`v1${ACTORS.operator}`], row(/^path/));
      await ui.sees([/updated.*created/], ui.part('Change history'));
      await ui.sees([`2 writes, the last by ${ACTORS.ci}`], ui.part('Secrets'));
      await expectSound();

      const { resources } = JSON.parse((await stage.ledger.readState('prod/shop')).toString());
      const password = resources.find(({ type }: any) => type === 'random_password').instances[0].attributes
        .result;
      expect(await ui.page.content()).not.toContain(password);
    });

    it('shows markup in a key and in a value as text', async () => {
      const address = 'terraform_data.error_page["<b>503</b>"]';
      const expectText = async (...texts: string[]) => {
        await ui.sees(['<b>503</b>', ...texts]);
        expect(await ui.page.locator('main :is(b, img)').count()).toBe(0);
      };
      await visit('history?state=prod/dns');
      await expectText('<img src=x onerror=alert(1)>');
      await ui.link(address).click();
      await expectText('Change history', '<img src=x onerror=alert(1)>');
      await ui.link('Show in graph').click();
      await expectText('destroy #1');
      await ui.box('state:prod/shop').waitFor();
      await expectSound();
    });

    it('draws the graph with its marks, and the impact of a node', async () => {
      await visit('graph?state=prod/shop');
      await ui.link('restapi.eu provider').click();
      await ui.sees(['restapi_object.standby'], ui.part('Manages'));
      await ui.sees(['drifted'], ui.box('restapi_object.firewall'));
      await ui.sees(['tainted'], ui.box('restapi_object.standby'));

      await ui.link('Collapse module.web').click();
      await ui.sees(['4 objects', 'orphaned'], ui.box('module.web'));
      await ui.box('restapi_object.database').click();
      await ui.sees(['module.web.restapi_object.balancer'], ui.part('If it is replaced'));
      const affected = await ui.page.locator('.graph-box[data-affected=true] strong').allInnerTexts();
      // prod/dns reads an output of prod/shop, so both states are marked too.
      expect(affected.sort()).toEqual(['database', 'dns', 'login', 'module.web', 'shop', 'standby']);
      await expectSound();
    });

    it('shows the attempts and the wait of a run, and what was sent and answered', async () => {
      await visit('runs?state=prod/shop');
      await ui
        .link(/^succeeded apply .* platform-on-call/)
        .last()
        .click();
      const firewall = ui.link(/restapi_object.firewall 3 attempts/);
      await firewall.click();
      expect(await firewall.locator('[data-kind=backoff]').count()).toBe(2);
      await ui.sees([/Attempt 2.*still being set up/], ui.part('Failed attempts'));
      await ui.sees(['"open_ports":[443]'], ui.part('Sent'));
      await ui.sees(['id"fw-edge"'], ui.part('Answered'));
      await expectSound();

      await ui.link(/restapi_object.database/).click();
      await ui.sees(['= ready'], ui.part('Wait'));
    });

    it('scrubs through a run', async () => {
      await visit(`run?state=prod/shop&id=${(await list('prod/shop', 'runs')).at(-1).id}`);
      await ui.link('Show state').click();
      await ui.sees(['module.web.restapi_object.balancer'], ui.part('State at this step'));
      await ui.page.getByRole('slider').fill('2');
      await ui.sees([/State after step 2.*?2 objects/]);
      expect(await ui.part('State at this step').innerText()).not.toContain('balancer');
      await expectSound();
    });

    it('shows why a run failed, and its plan', async () => {
      await visit('runs?state=prod/shop');
      await ui.link(/^succeeded .* resumes/).waitFor();
      await expectSound();
      await ui.link(/^failed apply/).click();
      await ui.sees(
        ['the quota of queues is used up', 'tfledger replay', 'which finished it'],
        ui.part('Summary'),
      );
      await ui.link(/^Plan/).click();
      await ui.sees(['restapi_object.queue["invoices"]', 'queue-invoices'], ui.part('Planned changes'));
      await expectSound();
    });

    it('has a run of 500 resources, and a plan to review', async () => {
      await visit(`runs?state=${TENANTS}`);
      await ui.link(/^succeeded apply/).click();
      await ui.sees(['500 objects', '500 of 500 changes done']);
      await ui.page.goBack();
      await ui.link(/^planned plan/).click();
      await ui.sees(['admin_ingress_rule', '"0.0.0.0/0"', 'port = 8443'], ui.part('Planned changes'));
      await expectSound();
    });

    it('searches all states, from the keyboard alone', async () => {
      await visit('');
      const { keyboard } = ui.page;
      await keyboard.type('/10.20.1.11\n');
      await ui.sees(['prod/shop', 'api_data.ip'], ui.part('Results'));
      await expectSound();

      await keyboard.press('j');
      await ui.page.locator('a:focus').press('Enter');
      await ui.sees(['"10.20.1.11"'], ui.part('Attributes'));
      await keyboard.type('gr');
      await ui.page.waitForURL(/runs\?state=prod\/shop$/);
    });

    it('filters the audit log, and verifies the chain', async () => {
      await visit('audit?state=staging/shop');
      await ui.part('Event type').fill('StateRecovered');
      await ui
        .button(/LockAcquired/)
        .first()
        .waitFor({ state: 'detached' });
      await ui.part('Events').getByRole('button', { name: 'The CI machine was lost' }).click();
      await ui.link('v1').waitFor();
      await ui.button('Verify the chain').click();
      await ui.sees([/The chain verifies: [\d,]+ events/]);
      await expectSound();
    });
  });

  describe('actions', () => {
    async function act(name: string, preview: (string | RegExp)[], reason: string): Promise<void> {
      await ui.button(name).click();
      await ui.sees(preview, ui.part('Preview'));
      const dialog = ui.page.getByRole('dialog');
      expect(await dialog.getByRole('button', { name }).isDisabled()).toBe(true);
      await expectSound();
      await ui.part('Reason').fill(reason);
      await ui.page.keyboard.press('Enter');
      await dialog.waitFor({ state: 'detached' });
    }

    it('are not offered to a reader', async () => {
      const { token } = await stage.ledger.api('/tokens', { body: { name: 'auditor', role: 'reader' } });
      await visit('resources?state=staging/shop&address=restapi_object.network', token);
      await ui.sees(['Recover it before', 'Show in graph']);
      expect(await ui.button(/Taint|Recover|Unlock/).count()).toBe(0);
    });

    it('taints and untaints', async () => {
      await visit('resources?state=prod/shop&address=restapi_object.database');
      await act('Taint', ['restapi_object.standby'], 'It is slow');
      await act('Untaint', ['restapi_object.database'], 'It was the network');
      expect((await list('prod/shop', 'versions')).slice(-2)).toMatchObject([
        { operation: 'taint', note: 'It is slow' },
        { operation: 'untaint', note: 'It was the network' },
      ]);
    });

    it('rolls back', async () => {
      await visit('history?state=prod/shop&at=1');
      await act('Roll back', [/queue\["emails"\]forgotten/], 'Start again');
      await ui.sees(['Start again', 'latest']);
      const versions = await list('prod/shop', 'versions');
      expect(versions.at(-1)).toMatchObject({ note: 'Start again', objects: versions[0].objects });
    });

    it('unlocks', async () => {
      await visit('history?state=prod/dns');
      await ui.sees(['Frozen for the sale']);
      await act('Unlock', [ACTORS.operator, 'manual'], 'The sale is over');
      await ui.button('Unlock').waitFor({ state: 'detached' });
      expect((await stage.ledger.api('/states/prod%2Fdns')).lock).toBeUndefined();
    });

    it('recovers a killed run', async () => {
      await visit('');
      await ui.link(/^needs recovery/).click();
      await ui.link(/balancer in doubt/).waitFor();
      await act('Recover', ['restapi_object.standby', /balancerin doubt/], 'Checked by hand');
      await ui.button('Recover').waitFor({ state: 'detached' });
      expect((await list('staging/shop', 'runs'))[0]).toMatchObject({
        status: 'recovered',
        holdsLock: false,
      });
    });
  });

  it('follows a run while it runs', async () => {
    const shop = await Shop.create(stage, 'live/shop');
    shop.startDatabaseAfter(0);
    const balancer = shop.api.hold({ method: 'POST', where: ({ path }) => path === '/balancers' });
    await visit('');
    const apply = shop.ci.run(APPLY);

    await ui.link(/^running apply/).click();
    await ui.link(/balancer running/).waitFor();
    balancer.release();
    await apply;
    await ui.link(/balancer \d/).waitFor();
    await ui.sees([/succeededapply/]);
    expect(ui.problems).toEqual([]);
  });
});
