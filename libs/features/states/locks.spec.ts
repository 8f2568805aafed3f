import { LedgerError } from '#core';
import type { EventStore } from '#store';
import { InProcessLedger } from '../../../test/support/in-process.js';
import { engineOperations, stateHead } from './index.js';

const request = {
  state: 'app',
  lock: { id: 'one', operation: 'OperationTypeApply', who: '', engineVersion: '' },
};

/** A server whose appends fail. The first is committed at `land`, as one that waited for a standby is. */
async function serverInOutage(shared?: InProcessLedger) {
  let isDown = true;
  let land: (() => Promise<void>) | undefined;
  let recover!: () => void;
  const recovered = new Promise<void>((resolve) => (recover = resolve));
  const append =
    (store: EventStore): EventStore['append'] =>
    async (...args) => {
      if (args[2][0]?.type === 'LockWithdrawn') await recovered;
      if (!isDown) return store.append(...args);
      land ??= () => store.append(...args);
      throw new LedgerError('unavailable', 'store_unavailable', 'No answer.');
    };
  const site = await InProcessLedger.open(shared, (store) =>
    Object.create(store, { append: { value: append(store) } }),
  );
  await expect(site.ask(engineOperations.lock, request)).rejects.toMatchObject({ code: 'store_unavailable' });
  const endOutage = () => {
    isDown = false;
    recover();
    return site.ledger.afterOutage.stop();
  };
  return { site, land: land!, endOutage, holder: async () => (await stateHead(site.ledger, 'app')).lock?.id };
}

describe('a LOCK that was answered with an outage', () => {
  it('is released if the store granted it', async () => {
    const { land, endOutage, holder } = await serverInOutage();
    await land();
    expect(await holder()).toBe('one');
    await endOutage();
    expect(await holder()).toBeUndefined();
  });

  it('cannot be granted later', async () => {
    const { land, endOutage } = await serverInOutage();
    await endOutage();
    await expect(land()).rejects.toMatchObject({ code: 'wrong_revision' });
  });

  it.each([true, false])(
    'is released if its repeat failed too (first to recover: the first, %s)',
    async (inOrder) => {
      const first = await serverInOutage();
      await first.land();
      const repeat = await serverInOutage(first.site);
      await repeat.land();
      await (inOrder ? first : repeat).endOutage();
      expect(await first.holder()).toBe('one');
      await (inOrder ? repeat : first).endOutage();
      expect(await first.holder()).toBeUndefined();
    },
  );

  it('stands if only a repeat of a granted request failed', async () => {
    const site = await InProcessLedger.open();
    await site.ask(engineOperations.lock, request);
    const { land, endOutage, holder } = await serverInOutage(site);
    await land();
    await endOutage();
    expect(await holder()).toBe('one');
  });

  it.each([true, false])('stands if another server granted its repeat (landed: %s)', async (hasLanded) => {
    const { site, land, endOutage, holder } = await serverInOutage();
    if (hasLanded) await land();
    await (await InProcessLedger.open(site)).ask(engineOperations.lock, request);
    await endOutage();
    expect(await holder()).toBe('one');
  });
});
