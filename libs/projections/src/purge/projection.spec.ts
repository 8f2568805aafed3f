import { decidePurge } from '#domain';
import { holdState, releaseState } from '#ledger';
import { ADMIN, InProcessLedger } from '../../../../test/support/in-process.js';
import { listEvents } from '../log/list-events.js';

it("shows none of a purged state's notes, even while its key is still at hand", async () => {
  const { ledger, models } = await InProcessLedger.open();
  const id = await holdState(ledger, 'app', ADMIN, { reason: 'a private matter' });
  await releaseState(ledger, 'app', ADMIN, { id });
  const notes = async () =>
    (await listEvents(models, ADMIN, { limit: 10 })).items.flatMap(({ note }) => note ?? []);
  expect(await notes()).toEqual(['a private matter']);

  await ledger.states.commit('app', ADMIN, (head) => decidePurge('app', head));
  expect(await notes()).toEqual([]);
});
