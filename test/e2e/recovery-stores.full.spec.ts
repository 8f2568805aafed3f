import { describeWithTools, Ledger } from '../support/index.js';
import { killAndRecover, killPoints } from '../support/kill-sweep/index.js';
import { SHORT_LEASE } from '../support/kills.js';
import { EMPTY_STORES } from '../support/stores.js';

describe.each([
  ['PostgreSQL', 'terraform', ['postgres']],
  ['EventStoreDB', 'tofu', []],
] as const)('recovery on %s', (store, engine, programs) => {
  describeWithTools([engine, ...programs], engine, () => {
    it.each([...killPoints(1, 'everything', 1), ...killPoints(2, 'server', 1)])(
      'loses nothing when $victim is killed after $after mutations',
      async (point) => {
        const ledger = await Ledger.start({ ...SHORT_LEASE, TFLEDGER_STORE: await EMPTY_STORES[store]() });
        await killAndRecover(ledger, engine, 'killed', point);
        expect(await ledger.cli.json(['verify'])).toMatchObject({ ok: true });
      },
    );
  });
});
