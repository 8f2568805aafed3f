import { auditOperations } from '#contract';
import { RUN_RULES } from '#features/recovery';
import { commitToState } from '#features/states';
import { ADMIN, InProcessLedger } from '../../../test/support/in-process.js';
import { decidePurge } from '../states/domain/purging.js';
import { holdState, releaseState } from '../states/manual-locks.js';

it("shows none of a purged state's notes, even while its key is still at hand", async () => {
  const site = await InProcessLedger.open();
  const { ledger } = site;
  const id = await holdState(ledger, 'app', ADMIN, { reason: 'a private matter' }, RUN_RULES);
  await releaseState(ledger, 'app', ADMIN, { id });
  const notes = async () =>
    (await site.ask(auditOperations.listEvents)).items.flatMap(({ note }) => note ?? []);
  expect(await notes()).toEqual(['a private matter']);

  await commitToState(ledger, 'app', ADMIN, (head) => decidePurge('app', head));
  expect(await notes()).toEqual([]);
});
