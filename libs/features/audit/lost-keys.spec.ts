import { keyIdOf } from '#features/states';
import { InProcessLedger } from '../../../test/support/in-process.js';
import { stateOf } from '../../../test/support/states.js';
import { statesWithLostKeys } from './lost-keys.js';

it('names a state whose key is gone, also after a write has made a new one', async () => {
  const site = await InProcessLedger.open();
  for (const state of ['kept', 'lost']) await site.write(state, stateOf(1, { a: { id: state } }));
  await site.rows('SELECT 1');
  expect(await statesWithLostKeys(site.ledger)).toEqual([]);

  await site.ledger.store.keyring.destroy(keyIdOf('lost', 0));
  const named = [{ problem: expect.stringContaining('the key of lost is gone') }];
  expect(await statesWithLostKeys(site.ledger)).toMatchObject(named);

  const restarted = await InProcessLedger.open(site);
  await restarted.write('lost', stateOf(2, { a: { id: 'again' } }));
  expect(await statesWithLostKeys(restarted.ledger)).toMatchObject(named);
});
