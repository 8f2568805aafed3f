import type { EventStore } from '#store';
import { storeUnavailable } from '../../../libs/store/src/log/errors.js';
import { PAYLOAD_STREAM_PREFIX } from '../../../libs/store/src/log/port.js';
import { Subscriptions } from '../../../libs/store/src/log/subscriptions.js';
import type { Owner } from './scheduler.js';
import type { World } from './world.js';

const POLL_MS = 1000;

/** Longer than a server repeats an append. */
const CUT_OFF_MS = 400;

/** The real store as one server reaches it: each call and each reply is a step, and may go wrong. */
export function remoteStore(world: World, server: Owner): EventStore {
  const { scheduler, store, storeHost } = world;

  let cutOffUntil = 0;

  async function call<Result>(perform: () => Promise<Result>, losesReply = false): Promise<Result> {
    await scheduler.moveTo(storeHost, world.latencyMs());
    try {
      if (world.storeIsDown || scheduler.nowMs < cutOffUntil || world.strikes('storeError'))
        throw storeUnavailable('The store', 'refused');
      const result = await perform();
      if (losesReply) throw storeUnavailable('The store', 'no reply');
      return result;
    } finally {
      await scheduler.moveTo(server, world.latencyMs());
    }
  }

  function write<Result>(what: string, perform: () => Promise<Result>): Promise<Result> {
    const noticed = () => {
      world.writer = server;
      return perform();
    };
    const performLater = () =>
      scheduler.after(storeHost, world.random.below(400), () => void noticed().catch(() => undefined));
    // Only a lock leaves work for after an outage.
    const isCutOff = what === 'LockAcquired' && world.strikes('cutOff', what);
    if (isCutOff) cutOffUntil = scheduler.nowMs + CUT_OFF_MS;
    if (isCutOff || world.strikes('lateAppend', what)) {
      performLater();
      return call(() => Promise.reject(storeUnavailable('The store', 'timed out')));
    }
    if (world.strikes('repeatedAppend', what)) performLater();
    return call(noticed, world.strikes('lostStoreReply', what));
  }

  const remote: EventStore = {
    keyring: {
      get: (name) => call(() => store.keyring.get(name)),
      names: () => call(() => store.keyring.names()),
      putIfAbsent: (name, value) => write(name, () => store.keyring.putIfAbsent(name, value)),
      replace: (name, old, value) => write(name, () => store.keyring.replace(name, old, value)),
      destroy: (name) => write(name, () => store.keyring.destroy(name)),
    },
    async append(stream, revision, records) {
      await write(records[0]?.type ?? '', () => store.append(stream, revision, records));
      if (!stream.startsWith(PAYLOAD_STREAM_PREFIX)) subscriptions.wake();
    },
    readStream: (stream, range) => call(() => store.readStream(stream, range)),
    readAll: (range) => call(() => store.readAll(range)),
    end: () => call(() => store.end()),
    subscribe: (options) => subscriptions.subscribe(options),
    close: () => Promise.resolve(),
  };
  const subscriptions = new Subscriptions(remote, POLL_MS);
  return remote;
}
