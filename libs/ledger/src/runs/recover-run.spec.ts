import { ADMIN, InProcessLedger } from '../../../../test/support/in-process.js';
import { stateOf } from '../../../../test/support/states.js';
import { appendRecords } from './append-records.js';
import { recoverRun } from './recover-run.js';
import { startRun } from './start-run.js';

const CONTEXT = {
  engine: { name: 'terraform', version: '1.15.5' },
  providers: [],
  tapped: true,
  args: [],
} as const;
const NO_OTHER_RUNS = { runWithPlan: async () => undefined, unrecoveredRuns: async () => [] };
const CALL = {
  call: 1,
  method: 'ApplyResourceChange',
  operation: 'create',
  provider: 'test',
  resourceType: 'thing',
};

const batch = (first: number, ...records: object[]) =>
  Buffer.from(JSON.stringify({ first, records: records.map((record) => ({ at: 0, ...record })) }));

it('settles the late records of a dismissed run once, although their batch arrives twice', async () => {
  const site = await InProcessLedger.open();
  const { ledger } = site;
  const { id } = await startRun(ledger, 'prod', ADMIN, { command: 'apply', context: CONTEXT }, NO_OTHER_RUNS);
  const runner = { ...ADMIN, runId: id, runState: 'prod' };
  await appendRecords(ledger, runner, id, batch(0, { type: 'CallStarted', ...CALL }));
  await site.write('prod', stateOf(1, { a: { id: 'a' } }), runner);
  await recoverRun(ledger, ADMIN, (await ledger.runs.find(id))!, { force: true, dismiss: true });

  const last = batch(
    1,
    { type: 'CallFailed', call: 1, reason: 'not-sent' },
    { type: 'RunFinished', outcome: 'failed', exitCode: 1 },
  );
  await Promise.all([1, 2].map(() => appendRecords(ledger, runner, id, last)));
  const settlements = (await ledger.journal.recent(`run-${id}`, 100)).filter(
    ({ type }) => type === 'RunSettled',
  );
  expect(settlements).toMatchObject([{ data: { how: 'saved' } }, { data: { how: 'dismissed' } }]);
});
