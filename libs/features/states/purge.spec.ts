import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { checkBackup } from '#store';
import { ADMIN, InProcessLedger } from '../../../test/support/in-process.js';
import { stateText } from '../../../test/support/state-files.js';
import { backUp, purgeState } from './purge.js';
import { keyIdOf } from './state-streams.js';
import { deleteState } from './writes.js';

it("leaves a purged state's key out of a backup that is taken before the key is destroyed", async () => {
  const site = await InProcessLedger.open();
  const { ledger } = site;
  await site.write('app', stateText({}));
  await deleteState(ledger, 'app', ADMIN);
  jest.spyOn(ledger.keyring, 'destroy').mockRejectedValue(new Error('crash'));
  await expect(purgeState(ledger, 'app', ADMIN)).rejects.toThrow('crash');
  await site.write('app', stateText({}));

  const bytes = await buffer(backUp(ledger));
  const { keys } = await checkBackup(() => Readable.from([bytes]));
  expect(await ledger.store.keyring.names()).toContain(keyIdOf('app', 0));
  expect([keys.has(keyIdOf('app', 0)), keys.has(keyIdOf('app', 1))]).toEqual([false, true]);
});
