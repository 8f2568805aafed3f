import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ApiRequest, ENGINES, findTool, Ledger, tempDir, waitFor } from '../../test/support/index.js';
import { killEverything } from '../../test/support/kills.js';
import { APPLY, DEMO_DIR, Shop, type Stage } from './shop.js';
import { applyTenants, TENANTS } from './tenants.js';

export const ACTORS = { operator: 'platform-on-call@example.com', ci: 'github-actions.deploy' } as const;

type Narrate = (step: string) => void;

const creating = (id: string) => ({ method: 'POST', where: ({ body }: ApiRequest) => body?.id === id });

async function production(stage: Stage, narrate: Narrate): Promise<void> {
  const shop = await Shop.create(stage, 'prod/shop');
  const { api, operator, ci } = shop;

  narrate('prod/shop: the first apply, with a create that is retried and a wait for the database');
  api.fail({ ...creating('fw-edge'), times: 2 }, 409, 'the network is still being set up');
  api.delay({ method: 'POST' }, 150);
  shop.startDatabaseAfter(3);
  await operator.run(APPLY);

  narrate('prod/shop: a taint, a third server and a new database password');
  await operator.run([
    'taint',
    'module.web.restapi_object.server[1]',
    '--reason',
    'Its disk is failing',
    '--yes',
  ]);
  await shop.commit('Add a server and rotate the password', { replicas: 3, password_generation: 2 });
  await ci.run(APPLY);

  narrate('prod/shop: an apply that fails, is replayed offline and is resumed');
  api.heal();
  shop.startDatabaseAfter(0);
  api.fail({ ...creating('queue-invoices'), times: 1 }, 403, 'the quota of queues is used up');
  await shop.commit('Add queues', { queues: ['emails', 'invoices'] });
  await ci.attempt(APPLY);
  const failed = await shop.lastRun();
  await operator.run(['replay', failed.id]);
  await operator.run(['resume', failed.id, '--yes']);

  narrate('prod/shop: a port opened by hand, and a plan that finds the drift and an orphan');
  api.objects.set('fw-edge', { ...api.objects.get('fw-edge'), open_ports: [443, 22] });
  await operator.run(['taint', 'restapi_object.standby', '--reason', 'Replication is stuck', '--yes']);
  await shop.commit('Go back to two servers', { replicas: 2 });
  await ci.run(['plan']);
}

/** Kills an apply while one create is on its way, after another has been answered. */
async function killApply(shop: Shop, answered: string, unanswered: string): Promise<void> {
  const held = shop.api.hold(creating(unanswered));
  const apply = shop.ci.spawn(APPLY, { env: { TMPDIR: tempDir('killed') } });
  await apply.waitForOutput(new RegExp(`${answered}.*Creation complete`));
  await waitFor(`the create of ${unanswered}`, () => held.held.length > 0);
  killEverything(apply);
  await apply.finished;
  shop.api.heal();
  shop.startDatabaseAfter(0);
}

async function staging(stage: Stage, narrate: Narrate): Promise<Shop> {
  const shop = await Shop.create(stage, 'staging/shop');
  shop.startDatabaseAfter(0);

  narrate('staging/shop: an apply that is killed, and recovered from its recording');
  await killApply(shop, 'firewall', 'db-orders');
  await shop.operator.run(['recover', '--force', '--yes', '--reason', 'The CI machine was lost']);

  narrate('staging/shop: another killed apply, left for you to recover');
  await killApply(shop, 'standby', 'lb-web');
  return shop;
}

async function dns({ ledger, engine, tokens }: Stage, narrate: Narrate): Promise<void> {
  narrate('prod/dns: the plain engine, reading the state of prod/shop; then a lock by hand');
  const files = { 'main.tf': readFileSync(join(DEMO_DIR, 'dns/main.tf'), 'utf8') };
  const env = { TF_HTTP_PASSWORD: tokens.operator, TF_VAR_shop_state: `${ledger.url}/state/prod/shop` };
  const workspace = ledger.workspace(engine, 'prod/dns', files, env);
  await workspace.init();
  await workspace.apply();
  const body = { reason: 'Frozen for the sale' };
  await ledger.api('/states/prod%2Fdns/lock', { body, token: tokens.operator });
}

/** Starts a ledger of its own and fills it by running the engine. */
export async function buildDemo(narrate: Narrate = () => undefined): Promise<Stage> {
  // A short lease, so that the killed run soon counts as interrupted.
  const ledger = await Ledger.start({ TFLEDGER_RUN_LEASE: '8s' });
  const token = async (name: string): Promise<string> =>
    (await ledger.api('/tokens', { body: { name, role: 'writer' } })).token;
  const stage: Stage = {
    ledger,
    engine: ENGINES.find((engine) => findTool(engine)) ?? ENGINES[0],
    tokens: { operator: await token(ACTORS.operator), ci: await token(ACTORS.ci) },
  };
  narrate(`${TENANTS}: an apply of 500 resources, and a plan that opens a port to the world`);
  const [killed] = await Promise.all([
    staging(stage, narrate),
    production(stage, narrate).then(() => dns(stage, narrate)),
    applyTenants(stage),
  ]);
  await waitFor('the killed run to count as interrupted', async () => (await killed.lastRun()).needsRecovery);
  return stage;
}
