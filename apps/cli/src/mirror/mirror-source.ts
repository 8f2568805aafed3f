import { KeyedMutex } from '#core';
import { whileCatchingUp } from '../catching-up.js';
import { remark } from '../output/terminal.js';
import { LocationMirror, type Mirroring } from './mirror-location.js';
import { emptyTally, type Outcome } from './outcome.js';
import type { History } from './source.js';

/** Beyond this many, deleted states take their names in the listing's order. */
const MAX_WAITING = 100_000;

export interface Pass extends Mirroring {
  readonly concurrency: number;
  /** Lets a follower pass over what it has seen. */
  readonly isDue?: (history: History) => boolean;
  readonly onOutcome: (outcome: Outcome, history?: History) => void;
}

/** After a failure no further item is begun, and those under way are left to end. */
async function inParallel<Item>(
  items: AsyncIterable<Item>,
  workers: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const results = await Promise.allSettled(
    Array.from({ length: workers }, async () => {
      for await (const item of items) await work(item);
    }),
  );
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

/** The mirrored states that the source should list, by location. */
async function expectedStates({ client, downloads }: Pass): Promise<Map<string, string>> {
  const expected = new Map<string, string>();
  for await (const { name, mirror, version, deleted } of client?.states.list() ?? []) {
    if (mirror && version > 0 && !deleted && downloads.source.covers(mirror.location))
      expected.set(mirror.location, name);
  }
  return expected;
}

/** Goes through a source once. */
export async function mirrorSource(pass: Pass): Promise<void> {
  const { downloads, concurrency, isDue, onOutcome, stop } = pass;
  const expected = await whileCatchingUp(
    () => expectedStates(pass),
    () => remark('The server is still indexing earlier versions.'),
  );
  const waiting = new Set<string>();
  // Of two objects with one name, the first in the listing gets it.
  const names = new KeyedMutex();
  const mirrorOne = async (history: History, mayWait: boolean): Promise<void> => {
    stop.throwIfAborted();
    expected.delete(history.location);
    if (isDue?.(history) === false) return;
    const outcome = await names.run(history.name.normalize('NFC'), () =>
      new LocationMirror(pass, history, mayWait).run(),
    );
    if (outcome) onOutcome(outcome, history);
    else waiting.add(history.location);
  };
  async function* listedAgain(): AsyncGenerator<History> {
    for (const location of waiting) {
      const history = await downloads.source.historyAt(location);
      if (history) yield history;
    }
  }

  await inParallel(downloads.source.histories(), concurrency, (history) =>
    mirrorOne(history, waiting.size < MAX_WAITING),
  );
  await inParallel(listedAgain(), concurrency, (history) => mirrorOne(history, false));
  stop.throwIfAborted();
  for (const [location, state] of expected) {
    const reason = 'It is no longer listed, and left no delete marker. Its history is kept.';
    onOutcome({ location, state, status: 'missing', code: 'missing', reason, ...emptyTally() });
  }
}
