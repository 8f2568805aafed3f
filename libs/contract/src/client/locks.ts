import type { HeldState, HoldRequest, ReleaseRequest, StateLock } from '../edits.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class LocksApi {
  constructor(private readonly transport: Transport) {}

  list(): List<StateLock> {
    return this.transport.list('/locks');
  }

  hold(state: string, body: HoldRequest): Promise<HeldState> {
    return this.transport.json('POST', statePath(state, '/lock'), { body });
  }

  release(state: string, body: ReleaseRequest): Promise<void> {
    return this.transport.json('POST', statePath(state, '/unlock'), { body });
  }
}
