import { promisify } from 'node:util';
import { deflateRawSync, inflateRaw } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { LedgerError, parseJson, type PayloadRef, type Recorded } from '#core';
import { fitsTable, readTable, tableParts, type RecordBatch, type RunRecord } from '#recording';
import { inSlices, type Journal, type Ledger, type Vault, type Vaults } from '#store';
import { readPlan, type Plan } from '#terraform';
import { runStream, type RunEvent, type StoredRecords } from './domain/events.js';
import { runAggregate, type RunHead } from './domain/head.js';

/** A mutation waits for its batch, and one that travels in its event costs one durable append and not two. */
const MAX_INLINE_BATCH_BYTES = 16 * 1024;
/** Below this, a recipe and its pack cost more than they save. */
const MIN_SHARED_BATCH_BYTES = 1024;
const CACHE_BYTES = 64 * 1024 * 1024;

const RUN_ID = /^[\da-f-]{36}$/;

/** Enough to append to a run without reading it first. */
export interface NamedRun {
  readonly id: string;
  readonly state: string;
}

export interface LoadedRun extends NamedRun {
  readonly head: RunHead;
  readonly revision: number;
}

/** A run's events, and its records from the first. */
export interface RunHistory {
  readonly events: readonly Recorded<RunEvent>[];
  readonly records: readonly RunRecord[];
  readonly bytes: number;
}

export function unknownRun(id: string): LedgerError {
  return new LedgerError('not-found', 'unknown_run', `There is no recorded run ${id.slice(0, 64)}.`, {
    remedy: 'List the runs with: tfledger runs',
  });
}

const weigh = ({ bytes }: { bytes: number }): number => Math.min(bytes + 1, CACHE_BYTES);

/** What every command and query on a run is built from. */
export class RunStreams {
  private readonly histories = new LRUCache<string, RunHistory>({
    maxSize: CACHE_BYTES,
    sizeCalculation: weigh,
  });
  private readonly plans = new LRUCache<string, { plan: Plan; bytes: number }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: weigh,
  });

  constructor(
    private readonly journal: Journal,
    private readonly vaults: Vaults,
  ) {}

  async find(id: string): Promise<LoadedRun | undefined> {
    if (!RUN_ID.test(id)) return undefined;
    const { head, tip } = await this.journal.load(runStream(id), runAggregate);
    return head ? { id, state: head.state, head, revision: tip.revision } : undefined;
  }

  async load(id: string): Promise<LoadedRun> {
    const run = await this.find(id);
    if (run) return run;
    throw unknownRun(id);
  }

  /** A decision on a run that has started. */
  async commit(
    { id, state }: NamedRun,
    actor: string,
    decide: (head: RunHead, revision: number) => readonly RunEvent[] | Promise<readonly RunEvent[]>,
  ): Promise<LoadedRun & { readonly events: readonly RunEvent[] }> {
    const origin = { actor, state, runId: id };
    const { head, tip, events } = await this.journal.commit(
      runStream(id),
      runAggregate,
      origin,
      (current, { revision }) => (current ? decide(current, revision) : []),
    );
    if (head) return { id, state, head, revision: tip.revision, events };
    throw unknownRun(id);
  }

  vault({ key }: RunHead): Promise<Vault> {
    return this.vaults.forReading(key);
  }

  /** `records` are those that are new in `json`, a RecordBatch. The calls of a plan are mostly those of the last one. */
  async putBatch(head: RunHead, records: readonly RunRecord[], json: Buffer): Promise<PayloadRef> {
    const vault = await this.vault(head);
    const isPlanning = !head.base && !records.some(({ type }) => type === 'ApplyStarted');
    if (isPlanning && json.length >= MIN_SHARED_BATCH_BYTES && fitsTable(records)) {
      const shared = await vault.putShared(tableParts(records), json.length);
      if (shared) return shared;
    }
    const deflated = deflateRawSync(json, { level: 1 });
    return deflated.length <= MAX_INLINE_BATCH_BYTES ? vault.seal(deflated) : vault.putPacked(deflated);
  }

  async batch({ first, payload }: StoredRecords): Promise<{ records: readonly RunRecord[]; bytes: number }> {
    const stored = await this.vaults.get(payload);
    if ('recipe' in payload) return { records: await inSlices(readTable(stored)), bytes: stored.length };
    const json = await promisify(inflateRaw)(stored);
    const batch = parseJson(json.toString()) as unknown as RecordBatch;
    return { records: batch.records.slice(first - batch.first), bytes: json.length };
  }

  /** Reads only what is new since the last call, so following a run stays cheap. */
  async history({ id, head }: LoadedRun): Promise<RunHistory> {
    await this.vault(head);
    const known = this.histories.get(id);
    const [events, records] = [[...(known?.events ?? [])], [...(known?.records ?? [])]];
    let bytes = known?.bytes ?? 0;
    for await (const event of this.journal.read<RunEvent>(runStream(id), events.length)) {
      events.push(event);
      if (event.type !== 'RecordsStored') continue;
      const batch = await this.batch(event.data);
      records.push(...batch.records);
      bytes += batch.bytes;
    }
    this.histories.set(id, { events, records, bytes });
    return { events, records, bytes };
  }

  /**
   * Takes the `json` of a PlanRecorded event. Nothing in the result is redacted. A state's plans that differ only
   * in their timestamps give the same object.
   */
  async plan(json: PayloadRef): Promise<Plan> {
    const vault = await this.vaults.forReading(json.key);
    const key = json.fingerprint ? `${json.key}/${json.fingerprint}` : JSON.stringify(json);
    const known = this.plans.get(key);
    if (known) return known.plan;
    const bytes = await vault.get(json);
    // Another caller may have read it meanwhile.
    const plan = this.plans.get(key)?.plan ?? readPlan(bytes.toString());
    this.plans.set(key, { plan, bytes: bytes.length });
    return plan;
  }
}

const byLedger = new WeakMap<Ledger, RunStreams>();

/** One for each ledger, as it keeps recordings and plans in memory. */
export function runsOf(ledger: Ledger): RunStreams {
  const runs = byLedger.get(ledger) ?? new RunStreams(ledger.journal, ledger.vaults);
  byLedger.set(ledger, runs);
  return runs;
}
