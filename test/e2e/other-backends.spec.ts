import { describeRunsOn } from '../support/mirrored-runs.js';

// The other pairs of backend and engine are in other-backends.full.spec.ts.
describeRunsOn('local', 'terraform');
describeRunsOn('pg', 'tofu');
describeRunsOn('http', 'terraform');
