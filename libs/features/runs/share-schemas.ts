import { hasCode } from '#core';
import type { RunRecord } from '#recording';
import { learnedAttributes, SCHEMAS_STREAM } from '#redaction';
import { partitionsNamed, type Ledger, type Reactor, type ReadModels } from '#store';
import { isRunEvent } from './domain/events.js';
import { decideSharing, schemasAggregate, unshared, type SensitivePath } from './domain/schemas.js';
import { sensitivePathsIn } from './sensitive-paths.js';

/** The colon keeps it apart from every token's name. */
const ORIGIN = { actor: 'tfledger:schemas' };

/** What the stream held when it was last read, which spares nearly every batch that read. */
const lastKnown = new WeakMap<Ledger, ReadonlySet<string>>();

async function share(
  ledger: Ledger,
  paths: readonly SensitivePath[],
  counts: () => Promise<boolean>,
): Promise<void> {
  const isNews = (): boolean => unshared(lastKnown.get(ledger) ?? new Set(), paths).length > 0;
  if (!isNews()) return;
  try {
    lastKnown.set(ledger, (await ledger.journal.load(SCHEMAS_STREAM, schemasAggregate)).head);
    if (!isNews() || !(await counts())) return;
    // Each event takes at least one of the paths.
    while (isNews()) {
      const decide = (known: ReadonlySet<string>): ReturnType<typeof decideSharing> =>
        decideSharing(known, paths);
      lastKnown.set(
        ledger,
        (await ledger.journal.commit(SCHEMAS_STREAM, schemasAggregate, ORIGIN, decide)).head,
      );
    }
  } catch (error) {
    // The records may be the only trace of a real object, and with this stream damaged no value is shown anyway.
    if (!hasCode(error, 'event_damaged')) throw error;
  }
}

/** Before a batch is stored, so that no server sees it and not its schemas. `counts` is asked only when one is new. */
export function shareSchemas(
  ledger: Ledger,
  records: readonly RunRecord[],
  counts: () => Promise<boolean>,
): Promise<void> {
  return share(ledger, sensitivePathsIn(records), counts);
}

/** For what only projecting shows: the runs of format 1, and a plan from another branch whose apply has started. */
export function schemasReactor(models: ReadModels): Reactor {
  return {
    name: 'schemas',
    wants: (type) => type === 'RunStarted' || type === 'ApplyStarted',
    async react(event) {
      if (!isRunEvent(event) || (event.type === 'RunStarted' && !event.data.hasUnsharedSchemas)) return;
      const learned = await models.read(async (view) =>
        learnedAttributes((await view.require(partitionsNamed(event.state))).tables),
      );
      await share(models.ledger, learned, () => Promise.resolve(true));
    },
  };
}
