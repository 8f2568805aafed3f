import type { AdoptionOutcome, AdoptObjects } from '../adoption.js';
import {
  MAX_DOUBTS_IN_REQUEST,
  type Doubt,
  type DoubtEvidence,
  type DoubtPage,
  type DoubtsOutcome,
  type RepeatDoubts,
  type SettleDoubts,
} from '../doubts.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class DoubtsApi {
  constructor(private readonly transport: Transport) {}

  /** The open doubts, oldest first. */
  list(state: string): List<Doubt> {
    return this.transport.list(statePath(state, '/doubts'));
  }

  /** One page of them, with the runs that may hold more. */
  page(state: string, query: { cursor?: string; limit?: number } = {}): Promise<DoubtPage> {
    return this.transport.json('GET', statePath(state, '/doubts'), { query });
  }

  /** The open doubts with what was sent, secrets and all. Quick, and empty for a state that does not exist yet. */
  evidence(state: string): List<DoubtEvidence> {
    return this.transport.list(statePath(state, '/doubts/evidence'));
  }

  /** Writes objects that a lookup found into the state, and settles their doubts. */
  adopt(state: string, body: AdoptObjects): Promise<AdoptionOutcome> {
    return this.transport.json('POST', statePath(state, '/doubts/adopt'), { body });
  }

  settle(state: string, request: SettleDoubts): Promise<DoubtsOutcome> {
    return this.post(statePath(state, '/doubts/settle'), request);
  }

  /** Records that an apply makes these calls again, so that a duplicate may exist. */
  repeat(state: string, request: RepeatDoubts): Promise<DoubtsOutcome> {
    return this.post(statePath(state, '/doubts/repeat'), request);
  }

  private async post(path: string, request: RepeatDoubts): Promise<DoubtsOutcome> {
    const ids: string[] = [];
    for (let first = 0; first < request.ids.length; first += MAX_DOUBTS_IN_REQUEST) {
      const body = { ...request, ids: request.ids.slice(first, first + MAX_DOUBTS_IN_REQUEST) };
      ids.push(...(await this.transport.json<DoubtsOutcome>('POST', path, { body })).ids);
    }
    return { ids };
  }
}
