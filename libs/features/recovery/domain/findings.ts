import type { JsonObject } from '#core';
import type { Conflict, Recovery } from '#recording';
import type { OpenDoubt } from './open-doubt.js';

/** What a recovery found, as it is kept: encrypted, and not redacted. Calls stay in the run's records. */
export interface Findings {
  readonly revision: number;
  readonly records: number;
  readonly unlocks: boolean;
  readonly version?: number;
  readonly changes: Recovery['changes'];
  readonly doubts: readonly {
    readonly cause: Recovery['doubts'][number]['cause'];
    readonly operation: string;
    readonly address?: string;
    readonly call?: number;
    /** The id that the engine printed. */
    readonly reportedId?: string;
  }[];
  readonly conflicts: readonly (Pick<Conflict, 'address' | 'cause' | 'unsure'> & {
    readonly instances: JsonObject[];
  })[];
  readonly notes: Recovery['notes'];
  readonly unrecoverable?: string;
  /** Absent in a preview. */
  readonly raised?: readonly Pick<OpenDoubt, 'id' | 'cause'>[];
}
