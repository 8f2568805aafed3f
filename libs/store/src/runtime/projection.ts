import type { Decoded } from '../journal/formats.js';
import type { Ledger } from '../ledger.js';
import type { SqlFunctions, Tables } from './tables.js';

export interface ProjectionContext {
  readonly tables: Tables;
  readonly ledger: Ledger;
  /** Await this in every long loop: it lets the server answer requests. */
  readonly breathe: () => Promise<void> | undefined;
}

export interface LoggedEvent extends Pick<Decoded, 'event' | 'head'> {
  readonly position: number;
}

/**
 * A read model. It is a function of the log alone, and holds no attribute value in clear. Rows that
 * belong to a state name it in a column called `state`, by which a purge removes them.
 */
export interface Projection {
  readonly schema?: string;
  /** Raise it when the same log would give other rows; that, like a new schema, rebuilds the read models. */
  readonly revision: number;
  /** For its queries' SQL. */
  readonly functions?: SqlFunctions;
  /** Types that are only ever appended together with another, so that waking for them is wasted. */
  readonly accompanyingTypes?: readonly string[];
  readonly onEvent?: (logged: LoggedEvent, context: ProjectionContext) => void | Promise<void>;
}
