import { LRUCache } from 'lru-cache';
import { chainHash, EMPTY_TIP, type StreamTip } from './chain.js';
import { RollingHash, type Checkpoint } from './checkpoint.js';
import { PAYLOAD_STREAM_PREFIX, type EventStore, type StoredRecord } from './port.js';
import { scanLog } from './scan.js';

const MAX_FAULTS = 100;
const REMEMBERED_STREAMS = 10_000;

export interface ChainFault {
  readonly stream: string;
  readonly revision: number;
  readonly type: string;
  readonly problem: string;
}

export interface ChainReport {
  readonly events: number;
  readonly streams: number;
  /** The first 100 at most, in commit order. */
  readonly faults: ChainFault[];
  /** With `events`, the checkpoint of the log as it was read. */
  readonly hash: string;
  /** Why the log does not begin with what an earlier checkpoint covered. */
  readonly checkpointProblem?: string;
}

interface Predecessor extends StreamTip {
  /** What its hash should have been, so that a damaged hash is not blamed on the next record too. */
  readonly computedHash?: Buffer;
}

/**
 * Recomputes every record's link in its stream's chain. Payloads are checked as ciphertext.
 * A chain cannot show that its end, or its whole stream, was removed; an `earlier` checkpoint can.
 */
export async function verifyChain(
  store: EventStore,
  chainKey: Buffer,
  earlier?: Checkpoint,
): Promise<ChainReport> {
  const tips = new LRUCache<string, Predecessor>({ max: REMEMBERED_STREAMS });
  const faults: ChainFault[] = [];
  const rolling = new RollingHash();
  let beginning = rolling.checkpoint();
  let streams = 0;
  for await (const record of scanLog(store)) {
    const { stream, revision, type, hash } = record;
    const tip = tips.get(stream) ?? (await storedPredecessor(store, record));
    const computedHash = chainHash(chainKey, stream, tip, record);
    const problem = orderProblem(record, tip) ?? hashProblem(chainKey, record, tip, computedHash);
    if (problem !== undefined && faults.length < MAX_FAULTS) faults.push({ stream, revision, type, problem });
    tips.set(stream, { revision, hash: Buffer.from(hash), computedHash });
    rolling.add(record);
    if (rolling.events === earlier?.events) beginning = rolling.checkpoint();
    if (tip === EMPTY_TIP) streams++;
  }
  const checkpointProblem = earlier && compare(earlier, beginning, rolling.events);
  return { ...rolling.checkpoint(), streams, faults, checkpointProblem };
}

function compare(earlier: Checkpoint, beginning: Checkpoint, events: number): string | undefined {
  if (events < earlier.events)
    return `the checkpoint covers ${earlier.events} events, but the log has only ${events}`;
  if (beginning.hash === earlier.hash) return undefined;
  return `the first ${earlier.events} events are not those that the checkpoint covers`;
}

async function storedPredecessor(
  store: EventStore,
  { stream, revision }: StoredRecord,
): Promise<Predecessor> {
  if (revision <= 0) return EMPTY_TIP;
  const [previous] = await store.readStream(stream, { direction: 'backwards', from: revision - 1, limit: 1 });
  return previous ?? EMPTY_TIP;
}

function orderProblem({ revision }: StoredRecord, tip: Predecessor): string | undefined {
  const expected = tip.revision + 1;
  if (revision === expected) return undefined;
  if (revision < expected) return `it is out of order, after revision ${tip.revision}`;
  return revision === expected + 1
    ? `revision ${expected} is missing before it`
    : `revisions ${expected} to ${revision - 1} are missing before it`;
}

function hashProblem(
  key: Buffer,
  record: StoredRecord,
  tip: Predecessor,
  computed: Buffer,
): string | undefined {
  if (computed.equals(record.hash)) return undefined;
  const repairedTip = { revision: tip.revision, hash: tip.computedHash ?? tip.hash };
  if (chainHash(key, record.stream, repairedTip, record).equals(record.hash)) return undefined;
  return `the ${record.stream.startsWith(PAYLOAD_STREAM_PREFIX) ? 'payload' : 'event'} does not match its hash`;
}
