import { ENGINES } from '../support/index.js';
import { describeRunsOn } from '../support/mirrored-runs.js';

for (const engine of ENGINES) {
  describeRunsOn('s3 with lock files', engine);
  describeRunsOn('s3 with DynamoDB', engine);
}
describeRunsOn('local', 'tofu');
describeRunsOn('pg', 'terraform');
describeRunsOn('http', 'tofu');
