import { BehaviorSubject } from 'rxjs';
import { categoryOf, getOrAdd, LedgerError, orUndefined } from '#core';
import { breathing } from '../breathing.js';
import { stateNamedBy } from '../journal/formats.js';
import type { Ledger } from '../ledger.js';
import { LOG_START, type StoredRecord } from '../log/port.js';
import { indexedPosition, saveCheckpoint } from './checkpoint.js';
import type { ReadModelDatabase } from './database.js';
import { db, type RuntimeTables, type Span } from './own-tables.js';
import { isState, partitionOfCategory } from './partitions.js';
import { clearFailures } from './progress.js';
import type { Projection } from './projection.js';
import { fromJson, precompiled, toJson } from './query-builder.js';
import { SharedPass } from './shared-pass.js';
import { requireRunning } from './stopping.js';
import type { Tables } from './tables.js';

const PAGE_RECORDS = 1000;
const MAX_SPAN_RECORDS = 100;
const MAX_SPANS_READ = 100;
const MAX_RECORDS_READ = 500;

type StreamRow = Pick<Span, 'stream' | 'partition'>;
type OpenSpan = Omit<Span, 'types'> & { readonly types?: Set<string> };

export interface PartitionPage {
  readonly records: readonly StoredRecord[];
  /** The position of the last event that the page covers, wanted or not. */
  readonly end: number;
}

const partitionOfStream = precompiled(({ stream }: { stream: string }) =>
  db.selectFrom('streams').select('partition').where('stream', '=', stream),
);
const saveStream = precompiled(({ stream, partition }: StreamRow) =>
  db.insertInto('streams').values({ stream, partition }),
);
const saveAlias = precompiled(({ alias, partition, position }: RuntimeTables['aliases']) =>
  db.insertInto('aliases').orIgnore().values({ alias, partition, position }),
);
const insertSpan = precompiled(({ partition, last, stream, revision, count, types }: Span) =>
  db.insertInto('spans').values({ partition, last, stream, revision, count, types }),
);
const savePartition = precompiled(({ name, last }: { name: string; last: number }) =>
  db
    .insertInto('partitions')
    .values({ name, last })
    .onConflict((conflict) => conflict.doUpdateSet({ last })),
);
const spansAfter = precompiled(({ partition, after }: { partition: string; after: number }) =>
  db
    .selectFrom('spans')
    .selectAll()
    .where('partition', '=', partition)
    .where('last', '>', after)
    .orderBy('last')
    .limit(MAX_SPANS_READ),
);

/** Says where each partition's events are. It opens no payload, so no state's size or content can hold it up. */
export class LogIndex {
  /** How far the log was indexed when a pass last reached its end. */
  readonly reached: BehaviorSubject<number> = new BehaviorSubject(0);
  private readonly erasingTypes: readonly string[];
  private readonly aliases: ReadonlyMap<string, NonNullable<Projection['aliases']>[string]>;
  private readonly pass = new SharedPass(() => this.drain());

  constructor(
    private readonly ledger: Ledger,
    private readonly database: ReadModelDatabase,
    projections: readonly Projection[],
    private readonly stopping: AbortSignal,
  ) {
    this.erasingTypes = projections.flatMap(({ erasingTypes = [] }) => erasingTypes);
    this.aliases = new Map(projections.flatMap(({ aliases = {} }) => Object.entries(aliases)));
  }

  /** Gives a position that nothing lies beyond which was committed before the call. */
  catchUp(): Promise<number> {
    return this.pass.run();
  }

  idle(): Promise<void> {
    return this.pass.idle();
  }

  /** A partition's next events, a bounded number, as far as `upTo`. The store is asked only where some are wanted. */
  async pageOf(
    partition: string,
    after: number,
    upTo: number,
    wants: (type: string) => boolean = () => true,
  ): Promise<PartitionPage> {
    const records: StoredRecord[] = [];
    let [end, read] = [after, 0];
    for (const span of this.database.live.all(spansAfter({ partition, after }))) {
      if (end >= upTo || read >= MAX_RECORDS_READ) break;
      if (span.types !== null && !fromJson(span.types).some(wants)) {
        end = span.last;
        continue;
      }
      read += span.count;
      for (const record of await this.read(span)) {
        if (record.position <= after || end >= upTo) continue;
        end = Number(record.position);
        if (wants(record.type)) records.push(record);
      }
    }
    return { records, end };
  }

  private async read({ stream, revision, count, last }: Span): Promise<StoredRecord[]> {
    const range = { direction: 'forwards', from: revision, limit: count } as const;
    const records = await this.ledger.store.readStream(stream, range);
    if (records.length === count && Number(records.at(-1)?.position) === last) return records;
    throw new LedgerError('internal', 'events_missing', `The store has lost events of ${stream}.`, {
      remedy: 'Run tfledger verify, and restore the store from a backup.',
    });
  }

  private async drain(): Promise<number> {
    const { database, ledger } = this;
    const breathe = breathing();
    for (let scanned = LOG_START, atEnd = false; !atEnd; await breathe()) {
      requireRunning(this.stopping);
      const saved = indexedPosition(database.live);
      const after = saved > scanned ? BigInt(saved) : scanned;
      const page = await ledger.store.readAll({ after, limit: PAGE_RECORDS, skipPayloads: true });
      // Another thread or process may have indexed the page meanwhile.
      const isTaken =
        page.records.length === 0 ||
        (await database.writer.transaction(
          (tables) => indexedPosition(tables) === saved && this.add(tables, page.records),
        ));
      if (isTaken) ({ next: scanned, atEnd } = page);
    }
    const position = indexedPosition(database.live);
    this.reached.next(position);
    return position;
  }

  private add(tables: Tables, records: readonly StoredRecord[]): true {
    const spansByPartition = new Map<string, OpenSpan[]>();
    const erasures = new Map<string, number>();
    for (const record of records) {
      const { stream, revision } = record;
      const last = Number(record.position);
      const { partition, isNew } = this.place(tables, record);
      const spans = getOrAdd(spansByPartition, partition, () => []);
      const open = spans.at(-1);
      // A stream's first events may be too damaged to name their state, which must still learn of them.
      const first = isNew && isState(partition) ? 0 : revision;
      if (open?.stream === stream && open.count < MAX_SPAN_RECORDS) {
        [open.last, open.count] = [last, open.count + 1];
        open.types?.add(record.type);
      } else {
        const types = first === revision ? new Set([record.type]) : undefined;
        spans.push({ partition, last, stream, revision: first, count: revision - first + 1, types });
      }
      if (this.erasingTypes.includes(record.type)) erasures.set(partition, last);
      const aliasIn = this.aliases.get(record.type);
      const alias = aliasIn && orUndefined(() => aliasIn(this.ledger.formats.decode(record).event.data));
      if (alias) tables.run(saveAlias({ alias, partition, position: last }));
    }
    for (const [name, spans] of spansByPartition) {
      for (const { types, ...span } of spans)
        tables.run(insertSpan({ ...span, types: types ? toJson([...types]) : null }));
      tables.run(savePartition({ name, last: spans.at(-1)?.last ?? 0 }));
    }
    for (const [name, position] of erasures) {
      tables.run(db.updateTable('partitions').set({ erased_at: position }).where('name', '=', name));
      clearFailures(tables, name);
    }
    saveCheckpoint(tables, records.at(-1));
    return true;
  }

  private place(tables: Tables, record: StoredRecord): { partition: string; isNew: boolean } {
    const { stream } = record;
    const known = tables.get(partitionOfStream(record))?.partition;
    if (known !== undefined) return { partition: known, isNew: false };
    const partition = stateNamedBy(record) ?? partitionOfCategory(categoryOf(stream));
    if (isState(partition)) tables.run(saveStream({ stream, partition }));
    return { partition, isNew: true };
  }
}
