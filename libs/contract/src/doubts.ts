import type { JsonValue } from '#core';
import type { RecordedObject, RecordedValue } from '../../recording/src/records.js';
import { MAX_ADOPTION_BYTES, type AdoptionOutcome, type AdoptObjects } from './adoption.js';
import type { List } from './client/list.js';
import { jsonFile } from './client/request.js';
import type { Transport } from './client/transport.js';
import type { Page } from './common.js';
import { PAGING } from './declaring/common-fields.js';
import { listOf, oneOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** How many doubts one request may name. The client splits longer lists. */
export const MAX_DOUBTS_IN_REQUEST = 100;

/**
 * `unanswered`: the call began and no answer was recorded. `unattributed`: it was answered, but the tap could
 * not tell for which object. `untapped`: it succeeded, and its values were not recorded. `unsaved`: it was
 * answered, and its result was given up by `recover --dismiss` or lost a conflict with a later write.
 */
export type DoubtCause = 'unanswered' | 'unattributed' | 'untapped' | 'unsaved';

/** The call in doubt was made again, or something else now has its address, so a duplicate may exist. */
export interface DoubtRepeat {
  readonly time: string;
  readonly actor: string;
  /** Absent for a plain engine command. */
  readonly run?: string;
}

/**
 * A create or an action whose effect the state may lack, and which no plan can find out about. A recovery
 * raises it, and it stays on the state until an event settles it. None of these fields holds an attribute value.
 */
export interface DoubtFacts {
  /** Twelve hex digits, the same however often the run is recovered. */
  readonly id: string;
  readonly run: string;
  /** The call's number in the run. Absent when the tap did not see it. */
  readonly call?: number;
  /** `invoke` is an action, which leaves no object to look for. */
  readonly operation: 'create' | 'invoke';
  /** Null when the tap could not tell. Several doubts may have the same. */
  readonly address: string | null;
  readonly resourceType?: string;
  /** The provider's source address, such as `registry.terraform.io/hashicorp/aws`. */
  readonly provider?: string;
  readonly alias?: string;
  readonly cause: DoubtCause;
  /** When the call began, by the clock of the machine that ran it. */
  readonly startedAt: string;
  readonly raisedAt: string;
  /** The resource has provisioners that did not finish, so an object that is adopted should be tainted. */
  readonly unprovisioned: boolean;
  /** The latest repeat. */
  readonly repeated?: DoubtRepeat;
}

export interface Doubt extends DoubtFacts {
  /** The object's `id`, where an answer or the engine gave it. Redacted. */
  readonly objectId?: string;
  /** The planned value that the provider was sent. Redacted. */
  readonly sent?: JsonValue;
  /** The few configured values that best tell the object apart, by path. Redacted. */
  readonly identifying: Readonly<Record<string, JsonValue>>;
  /** Present when OpenTofu encrypts the state, so that nothing can be adopted: the command that imports the object. */
  readonly importCommand?: string;
  readonly advice: string;
}

export interface DoubtPage extends Page<Doubt> {
  /** Runs with results that no version may hold, live ones too. Their doubts are known only once they are recovered. */
  readonly unrecoveredRuns: readonly string[];
  /** Runs with an unanswered create that were recovered by a release that kept no doubts. */
  readonly runsWithUnkeptDoubts?: readonly string[];
}

/**
 * What it takes to look for the object, secrets included. It is
 * for planners and above, a run's token too. It does not wait for the read models, and is recorded as a raw
 * read unless there are no doubts.
 */
export interface DoubtEvidence extends DoubtFacts {
  readonly objectId?: string;
  /** What the provider was sent. Absent when the tap did not see the call. */
  readonly planned?: RecordedValue;
  readonly config?: RecordedValue;
  /** The object that the provider answered with, if it did. */
  readonly answer?: RecordedObject;
}

/**
 * `adopted`: the object was imported. `absent`: a lookup showed that nothing was made. `dismissed`: a person
 * decided, and says why. `answered`: the call's answer arrived after all, which only the server can tell.
 */
export type DoubtSettlement = 'adopted' | 'absent' | 'dismissed' | 'answered';

/** An apply goes on with these creates. The doubts stay open. */
export interface RepeatDoubts {
  readonly ids: readonly string[];
}

/**
 * `POST /api/v1/states/{name}/doubts/settle`. Both routes are for writers, an applying run's token too, and
 * work while the state is locked. A write that imports the object settles its doubt by itself.
 */
export interface SettleDoubts extends RepeatDoubts {
  readonly how: 'adopted' | 'absent' | 'dismissed';
  /** Required to dismiss. Kept encrypted. */
  readonly reason?: string;
}

export interface DoubtsOutcome {
  /** Of the named doubts, those that were open. The others are passed over, so a request can be repeated. */
  readonly ids: readonly string[];
}

const DOUBT_IDS = {
  ids: listOf(text('The ids of the doubts. Those that are not open are passed over.'), {
    minItems: 1,
    maxItems: MAX_DOUBTS_IN_REQUEST,
  }),
} satisfies FieldsOf<RepeatDoubts>;

export const doubtOperations = {
  listDoubts: operation('GET /states/:state/doubts', {
    summary: 'The creates and actions whose effect the state may lack, oldest first',
    needs: 'query',
    query: PAGING,
    result: returns.json<DoubtPage>('DoubtPage'),
  }),
  listDoubtEvidence: operation('GET /states/:state/doubts/evidence', {
    summary: 'The same, with what was sent and answered; secrets included',
    needs: 'read-raw',
    query: PAGING,
    result: returns.page<DoubtEvidence>('DoubtEvidence'),
  }),
  settleDoubts: operation('POST /states/:state/doubts/settle', {
    summary: 'Close doubts',
    needs: 'write',
    body: {
      ...DOUBT_IDS,
      how: oneOf('The object was imported, a lookup showed that there is none, or a person decided.', [
        'adopted',
        'absent',
        'dismissed',
      ]),
      reason: optional(text('Why; kept in the log. Required to dismiss.')),
    } satisfies FieldsOf<SettleDoubts>,
    result: returns.json<DoubtsOutcome>('DoubtsOutcome'),
  }),
  repeatDoubts: operation('POST /states/:state/doubts/repeat', {
    summary: 'Record that an apply makes these calls again, so that a duplicate may exist',
    needs: 'write',
    body: DOUBT_IDS,
    result: returns.json<DoubtsOutcome>('DoubtsOutcome'),
  }),
  adoptObjects: operation('POST /states/:state/doubts/adopt', {
    summary: 'Write the objects that a lookup found into the state, and settle their doubts',
    needs: 'write',
    upload: {
      json: 'AdoptObjects',
      limit: { bytes: MAX_ADOPTION_BYTES, remedy: 'Adopt one doubt at a time.' },
    },
    result: returns.json<AdoptionOutcome>('AdoptionOutcome'),
  }),
};

async function inBatches(
  all: readonly string[],
  send: (ids: string[]) => Promise<DoubtsOutcome>,
): Promise<DoubtsOutcome> {
  const ids: string[] = [];
  for (let first = 0; first < all.length; first += MAX_DOUBTS_IN_REQUEST)
    ids.push(...(await send(all.slice(first, first + MAX_DOUBTS_IN_REQUEST))).ids);
  return { ids };
}

export class DoubtsApi {
  constructor(private readonly transport: Transport) {}

  /** The open doubts, oldest first. */
  list(state: string): List<Doubt> {
    return this.transport.list(doubtOperations.listDoubts, { state });
  }

  /** One page of them, with the runs that may hold more. */
  page(state: string, query: { cursor?: string; limit?: number } = {}): Promise<DoubtPage> {
    return this.transport.call(doubtOperations.listDoubts, { ...query, state });
  }

  /** The open doubts with what was sent, secrets and all. Quick, and empty for a state that does not exist yet. */
  evidence(state: string): List<DoubtEvidence> {
    return this.transport.list(doubtOperations.listDoubtEvidence, { state });
  }

  /** Writes objects that a lookup found into the state, and settles their doubts. */
  adopt(state: string, body: AdoptObjects): Promise<AdoptionOutcome> {
    return this.transport.call(doubtOperations.adoptObjects, { state, file: jsonFile(body) });
  }

  settle(state: string, request: SettleDoubts): Promise<DoubtsOutcome> {
    return inBatches(request.ids, (ids) =>
      this.transport.call(doubtOperations.settleDoubts, { ...request, state, ids }),
    );
  }

  /** Records that an apply makes these calls again, so that a duplicate may exist. */
  repeat(state: string, request: RepeatDoubts): Promise<DoubtsOutcome> {
    return inBatches(request.ids, (ids) => this.transport.call(doubtOperations.repeatDoubts, { state, ids }));
  }
}
