import { requirePermission, type DomainEvent, type Principal, type StreamFormat } from '#core';
import { stateIdOf, type Ledger } from '#store';

/** Something that may hold secrets left the server unredacted. */
export type RawRead = DomainEvent<
  'RawRead',
  {
    /** Such as `backend`, `export` or `reveal`. */
    readonly via: string;
    readonly version?: number;
    readonly rejected?: number;
    readonly address?: string;
    readonly run?: string;
  }
>;

export const readsFormat: StreamFormat = { category: 'reads', describe: ({ data }) => data };

/** Must resolve before unredacted content leaves the server. */
export function recordRawRead(
  { journal }: Ledger,
  state: string,
  caller: Principal,
  data: RawRead['data'],
): Promise<void> {
  requirePermission(caller, 'read-raw', state);
  const { actor, runId } = caller;
  return journal.record(`reads-${stateIdOf(state)}`, { actor, runId, state }, { type: 'RawRead', data });
}
