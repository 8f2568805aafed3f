import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithTools, Ledger, RestApi, restapiRequirement, tempDir } from '../support/index.js';
import { killEverything } from '../support/kills.js';

describeWithTools(['terraform'], 'the temporary files of a run', () => {
  it('stay while it lives, and go with the next command once all its processes are killed', async () => {
    const [ledger, api, TMPDIR] = [await Ledger.start(), await RestApi.start(), tempDir('tmp')];
    const workspace = ledger.workspace('terraform', 'killed', {
      'main.tf': `${restapiRequirement()}${api.provider()}resource "restapi_object" "a" {
        path = "/things"
        data = "{}"
      }`,
    });
    mkdirSync(join(TMPDIR, 'tfledger-backup'));
    writeFileSync(join(TMPDIR, 'tfledger-backup/plan'), "the user's own");
    const plans = () =>
      readdirSync(TMPDIR, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('/plan'));
    const cli = ledger.cliIn(workspace).with({ env: { TMPDIR } });
    const hold = api.hold({ method: 'POST' });
    const apply = cli.spawn(['apply', '-auto-approve']);
    await hold.reached;
    await cli.run(['states']);
    expect(plans()).toHaveLength(2);

    killEverything(apply);
    await apply.finished;
    expect(plans()).toHaveLength(2);
    await cli.run(['states']);
    expect(readdirSync(TMPDIR)).toEqual(['tfledger-backup']);
  });
});
