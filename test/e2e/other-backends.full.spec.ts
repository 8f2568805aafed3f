import { describeWithTools, ENGINES } from '../support/index.js';
import { describeRunsOn, mirroredSite } from '../support/mirrored-runs.js';
import { startS3 } from '../support/other-backends.js';

for (const engine of ENGINES) {
  describeRunsOn('s3 with lock files', engine);
  describeRunsOn('s3 with DynamoDB', engine);
}
describeRunsOn('local', 'tofu');
describeRunsOn('pg', 'terraform');
describeRunsOn('http', 'tofu');

describeWithTools(['terraform', 'moto_server'], 'one bucket and key on two S3 servers', () => {
  it('are not taken for one state', async () => {
    const [first, second] = await Promise.all([startS3(), startS3()]);
    const { cli } = await mirroredSite('terraform', first);
    await cli.run(['apply', '-auto-approve']);
    expect((await cli.attempt(['apply', '-auto-approve'], { env: second.env })).stderr).toContain(
      'that is another state',
    );
    expect(await second.read('pay')).toBeUndefined();
    await cli.run(['plan'], { env: { AWS_ENDPOINT_URL: first.moto.url.replace('127.0.0.1', 'localhost') } });
    expect(await cli.json(['states'])).toMatchObject([{ version: 1, deleted: false }]);
  });
});
