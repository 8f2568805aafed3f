import type { PayloadRef } from '#core';
import type { Decoded } from '../journal/formats.js';
import type { Ledger } from '../ledger.js';
import type { Message } from './own-tables.js';
import type { SqlFunctions, Tables } from './tables.js';

/** A projection writes the rows of one partition. Others may be further on, or behind. */
export interface ProjectionContext {
  readonly tables: Tables;
  readonly ledger: Ledger;
  /** The state, for an event that concerns one. */
  readonly partition: string;
  /** Row ids that are this partition's alone, and the same on every server, so that they can be cursors. */
  readonly ids: { readonly first: number; readonly last: number };
  /** Await this in every long loop: it lets the server answer requests, and other states be projected. */
  readonly breathe: () => Promise<void> | undefined;
  /** For a step that reads the store and writes no row. Others may write meanwhile, and an outage may repeat it. */
  readonly load: <Result>(step: () => Promise<Result>) => Promise<Result>;
  /** As `load`, for a long step that cannot pause. It moves the state to the worker thread. */
  readonly heavy: <Result>(step: () => Result | Promise<Result>) => Promise<Result>;
  /** Has a state's own projections do something before it is next read. Equal messages count once. */
  readonly tell: (state: string, message: Message) => void;
}

export function loadJson<Value>({ ledger, load }: ProjectionContext, ref: PayloadRef): Promise<Value> {
  return load(() => ledger.vaults.getJson<Value>(ref));
}

export interface LoggedEvent extends Pick<Decoded, 'event' | 'head'> {
  readonly position: number;
}

/**
 * A read model. It is a function of the log alone, and holds no attribute value in clear. Rows that belong to a
 * state name it in an indexed column called `state`, by which they are erased. Other rows must bear being written twice.
 */
export interface Projection {
  readonly schema?: string;
  /** Raise it when the same log would give other rows; that, like a new schema, rebuilds the read models. */
  readonly revision: number;
  /** For its queries' SQL. */
  readonly functions?: SqlFunctions;
  /** Types that are only ever appended together with another, so that waking for them is wasted. */
  readonly accompanyingTypes?: readonly string[];
  /** Types that erase their state's rows, so that no failure in an earlier event matters any more. */
  readonly erasingTypes?: readonly string[];
  /** By type, a name that an event's data gives its partition in the index. It keeps it for good. */
  readonly aliases?: Readonly<Record<string, (data: object) => string | undefined>>;
  /** Categories of streams that concern no state, and whose rows every read waits for. */
  readonly sharedCategories?: readonly string[];
  readonly onEvent?: (logged: LoggedEvent, context: ProjectionContext) => void | Promise<void>;
  /** Messages are lost when the state is projected again, so its events must then lead to the same rows. */
  readonly onMessage?: (message: Message, context: ProjectionContext) => void | Promise<void>;
}
