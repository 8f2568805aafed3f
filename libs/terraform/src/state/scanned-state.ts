import type { InstanceKey } from '../addresses/address.js';

export interface Span {
  readonly start: number;
  readonly end: number;
  /** Where the same bytes stand in the state that was given as `previous`. */
  readonly previousStart?: number;
}

/** One object. In format 3 the span is the resource entry, which a current object shares with deposed ones. */
export interface StateEntry extends Span {
  readonly address: string;
  readonly deposed?: string;
  readonly tainted: boolean;
  readonly provider: string;
}

export interface OutputEntry extends Span {
  readonly name: string;
}

/** The fields of an instance that identify it within its resource. */
export interface InstanceHead {
  key?: InstanceKey;
  deposed?: string;
  tainted: boolean;
  provider?: string;
}

/** One item of the `resources` list in format 4, and which of the state's entries are its instances. */
export interface ResourceSpan extends Span {
  readonly firstEntry: number;
  readonly entries: number;
}

interface StateFile {
  readonly bytes: Buffer;
  /** Decimal text, because a serial has 64 bits. */
  readonly serial?: string;
  readonly lineage?: string;
}

export interface ReadableState extends StateFile {
  readonly kind: 'readable';
  readonly formatVersion: 3 | 4;
  readonly engineVersion?: string;
  /** In file order. */
  readonly entries: StateEntry[];
  /** Of the root module. */
  readonly outputs: OutputEntry[];
  /** One for each entry in format 4. With it, the next scan need not read unchanged instances. */
  readonly heads: readonly InstanceHead[];
  /** Nor need it look into an unchanged resource. */
  readonly resourceSpans: readonly ResourceSpan[];
}

export type OpaqueReason =
  'encrypted' | 'unsupported-version' | 'truncated' | 'invalid-json' | 'too-deep' | 'plan' | 'not-a-state';

export interface OpaqueState extends StateFile {
  readonly kind: 'opaque';
  readonly reason: OpaqueReason;
  /** A sentence that names the cause and quotes no value. */
  readonly detail: string;
}

export type ScannedState = ReadableState | OpaqueState;

export function isEncrypted(state: ScannedState): boolean {
  return state.kind === 'opaque' && state.reason === 'encrypted';
}

/** Unique in a state, and worded as the engine's plans word it. */
export function objectName({ address, deposed }: { address: string; deposed?: string }): string {
  return deposed === undefined ? address : `${address} (deposed object ${deposed})`;
}

/** The states that were scanned beside each. Their `previousStart` is a place in it. */
const successors = new WeakMap<ReadableState, WeakSet<ReadableState>>();

export function noteScannedBeside(previous: ReadableState, state: ReadableState): void {
  successors.set(previous, (successors.get(previous) ?? new WeakSet()).add(state));
}

export function wasScannedBeside(previous: ReadableState, state: ReadableState): boolean {
  return successors.get(previous)?.has(state) ?? false;
}

export function sameBytes(a: Buffer, spanOfA: Span, b: Buffer, spanOfB: Span): boolean {
  return (
    spanOfA.end - spanOfA.start === spanOfB.end - spanOfB.start &&
    a.compare(b, spanOfB.start, spanOfB.end, spanOfA.start, spanOfA.end) === 0
  );
}
