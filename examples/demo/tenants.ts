import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { RestApi, restapiRequirement } from '../../test/support/index.js';
import { APPLY, DEMO_DIR, type Stage } from './shop.js';

export const TENANTS = 'prod/platform/customer-tenants';

/** Applies 500 resources, and plans a change to 50 of them. It skips the reads, which would double its time. */
export async function applyTenants({ ledger, engine, tokens }: Stage): Promise<void> {
  const api = await RestApi.start();
  const workspace = ledger.workspace(engine, TENANTS, {
    'providers.tf': restapiRequirement() + api.provider(),
    'modules/region/providers.tf': restapiRequirement(),
  });
  cpSync(join(DEMO_DIR, 'tenants'), workspace.dir, { recursive: true });
  api.delay({ method: 'POST', where: ({ body }) => String(body?.id).startsWith('granite-clinics') }, 2000);
  const ci = ledger.cliIn(workspace).with({ env: { TFLEDGER_TOKEN: tokens.ci } });
  await ci.run([...APPLY, '--no-read-back']);
  await ci.run(['plan', '-refresh=false', '-var=office_network=0.0.0.0/0', '-out=office.plan']);
}
