import { decode, encode } from '@msgpack/msgpack';
import { getOrAdd, parseJson, stringifyJson, type Steps } from '#core';
import type { Part } from '#terraform';
import type { RunRecord } from './records.js';

/** Differences between such numbers stay exact when they are doubled. */
const MAX_NUMBER = 2 ** 48;
const LENGTH_BYTES = 4;

/** What differs between two runs that do the same. */
interface Volatile {
  readonly at: number;
  readonly call?: number;
  readonly connection?: number;
}

type Body = { -readonly [Name in keyof Volatile]: Volatile[Name] } & Pick<RunRecord, 'type'>;

/**
 * In the order of the records. `lanes`: 0 opens a lane, and N is the Nth most recently used. `times` count
 * from the record before, and `calls` from `expectedCall`.
 */
type Columns = [lanes: number[], times: number[], calls: number[], connections: number[]];

/** The records about one object, which come in the same order in every run. Those without an address share a lane. */
interface Lane {
  /** Of its records in the batch. */
  readonly places: number[];
  call?: number;
}

const fits = (value: unknown): boolean =>
  typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < MAX_NUMBER;

/** Records of a kind that is not known may hold anything under these names. */
export function fitsTable(records: readonly Volatile[]): boolean {
  return records.every(({ at, call = 0, connection = 0 }) => [at, call, connection].every(fits));
}

/** Zeros keep the places of the keys. */
function bodyOf(record: RunRecord): string {
  const { call, connection }: Volatile = record;
  const blank = (value: number | undefined): number | undefined => (value === undefined ? undefined : 0);
  return `${stringifyJson({ ...record, at: 0, call: blank(call), connection: blank(connection) })}\n`;
}

/** Folds the sign into the lowest bit, so that differences near zero stay small. */
function zigzag(difference: number): number {
  return difference < 0 ? -2 * difference - 1 : 2 * difference;
}

function unzigzag(code: number): number {
  return code % 2 === 0 ? code / 2 : -(code + 1) / 2;
}

/** A start has the next number, and any other record that of its lane's last. */
function expectedCall({ type }: Body, lane: Lane, highestCall: number): number {
  return type === 'CallStarted' ? highestCall + 1 : (lane.call ?? highestCall);
}

function toFront(recent: Lane[], lane: Lane): void {
  const place = recent.indexOf(lane);
  if (place >= 0) recent.splice(place, 1);
  recent.unshift(lane);
}

function tabulate(records: readonly RunRecord[]): { columns: Columns; lanes: Lane[] } {
  const [order, times, calls, connections]: Columns = [[], [], [], []];
  const byObject = new Map<string | undefined, Lane>();
  const byCall = new Map<number | undefined, Lane>();
  const recent: Lane[] = [];
  let [time, highestCall] = [0, 0];
  for (const [place, record] of records.entries()) {
    const { at, call, connection }: Volatile = record;
    const address = record.type === 'CallStarted' ? record.address : undefined;
    const lane = getOrAdd(byCall, call, () => getOrAdd(byObject, address, (): Lane => ({ places: [] })));
    order.push(recent.indexOf(lane) + 1);
    toFront(recent, lane);
    lane.places.push(place);

    times.push(zigzag(at - time));
    time = at;
    if (connection !== undefined) connections.push(connection);
    if (call === undefined) continue;
    calls.push(zigzag(call - expectedCall(record, lane, highestCall)));
    lane.call = call;
    highestCall = Math.max(highestCall, call);
  }
  return { columns: [order, times, calls, connections], lanes: [...byObject.values()] };
}

/**
 * Lays records out so that another run of the same plan has the same parts: columns of what is volatile, then
 * the rest of each record as a line of JSON, lane by lane. The records must pass `fitsTable`.
 */
export function* tableParts(records: readonly RunRecord[]): Generator<Part> {
  const { columns, lanes } = tabulate(records);
  const head = Buffer.concat([Buffer.alloc(LENGTH_BYTES), encode(columns)]);
  head.writeUInt32BE(head.length);
  yield { bytes: head, literal: true };
  for (const record of lanes.flatMap(({ places }) => places.flatMap((place) => records[place] ?? []))) {
    const bytes = Buffer.from(bodyOf(record));
    // A PlanRecorded holds the checksum of a file with a timestamp.
    yield { bytes, literal: record.type === 'PlanRecorded' };
  }
}

/** Takes the joined `tableParts`. */
export function* readTable(table: Buffer): Steps<RunRecord[]> {
  let start = table.readUInt32BE();
  const [order, times, calls, connections] = decode(table.subarray(LENGTH_BYTES, start)) as Columns;
  const [lanes, recent]: [Lane[], Lane[]] = [[], []];
  const laneAt = order.map((code, place) => {
    const lane = recent[code - 1] ?? { places: [] };
    if (code === 0) lanes.push(lane);
    toFront(recent, lane);
    lane.places.push(place);
    return lane;
  });

  const bodies = new Array<Body>(order.length);
  for (const place of lanes.flatMap(({ places }) => places)) {
    const end = table.indexOf('\n', start);
    bodies[place] = parseJson(table.toString('utf8', start, end)) as unknown as Body;
    start = end + 1;
    yield;
  }

  const [callCodes, connectionNumbers] = [calls.values(), connections.values()];
  let [time, highestCall] = [0, 0];
  for (const [place, lane] of laneAt.entries()) {
    const body = bodies[place] as Body;
    body.at = time += unzigzag(times[place] ?? 0);
    if (body.connection !== undefined) body.connection = connectionNumbers.next().value;
    if (body.call === undefined) continue;
    body.call = lane.call = expectedCall(body, lane, highestCall) + unzigzag(callCodes.next().value ?? 0);
    highestCall = Math.max(highestCall, body.call);
  }
  return bodies as RunRecord[];
}
