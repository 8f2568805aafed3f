import type { Origin, PayloadRef, Recorded } from '#core';
import {
  keyIdOf,
  readsStream,
  stateAggregate,
  stateStream,
  type Draft,
  type RawRead,
  type StateEvent,
  type StateHead,
} from '#domain';
import type { HashedBytes, Vault, Vaults } from '#store';
import type { Committed, Decide, Journal } from '../journal.js';
import { draftVersion } from './drafts.js';
import type { StateFiles } from './state-files.js';

export type Caller = Pick<Origin, 'actor' | 'runId'>;

/** What every command on a state is built from. Names are canonical: see `parseStateName`. */
export class StateStreams {
  constructor(
    private readonly journal: Journal,
    private readonly vaults: Vaults,
    private readonly files: StateFiles,
  ) {}

  async head(name: string): Promise<StateHead> {
    return (await this.journal.load(stateStream(name), stateAggregate)).head;
  }

  commit(
    name: string,
    caller: Caller,
    decide: Decide<StateHead, StateEvent>,
  ): Promise<Committed<StateHead, StateEvent>> {
    return this.journal.commit(stateStream(name), stateAggregate, originOf(name, caller), decide);
  }

  recent(name: string, limit: number): Promise<Recorded<StateEvent>[]> {
    return this.journal.recent(stateStream(name), limit);
  }

  /** The vault for the state's new payloads. */
  vault(name: string, head: StateHead): Promise<Vault> {
    return this.vaults.forWriting(keyIdOf(name, head.generation));
  }

  async draft(name: string, head: StateHead, upload: HashedBytes): Promise<Draft> {
    return draftVersion(this.files, await this.vault(name, head), head, upload);
  }

  /** Encrypts free text for an event's `note`, as people paste anything into it. */
  async note(name: string, head: StateHead, text: string | undefined): Promise<PayloadRef | undefined> {
    return text ? (await this.vault(name, head)).put(Buffer.from(text)) : undefined;
  }

  /** Must resolve before unredacted content leaves the server. */
  recordRawRead(name: string, caller: Caller, data: RawRead['data']): Promise<void> {
    return this.journal.record(readsStream(name), originOf(name, caller), { type: 'RawRead', data });
  }
}

function originOf(state: string, { actor, runId }: Caller): Origin {
  return { actor, runId, state };
}
