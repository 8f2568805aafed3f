import type { JsonObject, JsonValue } from '#core';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type {
  AtQuery,
  Authorship,
  FieldChange,
  ObjectAction,
  ObjectIdentity,
  Page,
  RevealQuery,
} from './common.js';
import { AT, PAGING, REVEAL, SCOPE, TARGETS, TIME } from './declaring/common-fields.js';
import { listOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface ResourcesQuery extends AtQuery {
  readonly target?: readonly string[];
  readonly provider?: string;
  /** Resource types, such as `aws_s3_bucket`. */
  readonly type?: readonly string[];
}

export interface ScopeResourcesQuery extends ResourcesQuery {
  /** A glob over state names. Every state in the token's scope by default. */
  readonly scope?: string;
  /** A time, or an age such as `2d`. Now by default. */
  readonly at?: string;
}

export interface ShowQuery extends AtQuery, RevealQuery {
  /** A target, or `output.NAME`. */
  readonly address: string;
}

export interface DiffQuery extends RevealQuery {
  readonly from: string;
  readonly to: string;
  readonly target?: readonly string[];
}

export interface BlameQuery extends RevealQuery {
  readonly address: string;
  readonly path?: string;
  /** Follows the objects that had the address at this version, time or age, rather than the last that had it. */
  readonly at?: string;
}

export interface SearchQuery extends RevealQuery {
  readonly value: string;
  readonly state?: string;
  /** A glob over state names. */
  readonly scope?: string;
}

export interface PartSearchQuery extends RevealQuery {
  /** Part of a value or of an address, in upper or lower case. */
  readonly contains: string;
  readonly state?: string;
  /** A glob over state names. */
  readonly scope?: string;
  /** A time or an age; with `state`, also a version. The newest versions by default. */
  readonly at?: string;
}

export interface ResourceSummary extends ObjectIdentity {
  readonly tainted: boolean;
  readonly mode: 'managed' | 'data';
  readonly type: string;
  readonly provider: string;
  readonly id?: JsonValue;
}

export interface ScopedResource extends ResourceSummary {
  readonly state: string;
}

export interface ResourceDetail extends ObjectIdentity {
  readonly version: number;
  readonly tainted: boolean;
  /** Empty for an output, whose one attribute is `value`. */
  readonly provider: string;
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
  readonly attributes: JsonObject;
}

export interface OutputSummary {
  readonly name: string;
  readonly sensitive: boolean;
  readonly value: JsonValue;
}

/** Marks a change that a version only took in from a refresh, and that is not its writer's. */
export interface ChangeOrigin {
  /** Set for absorbed drift: its finding, and the window in which the change was made. */
  readonly outside?: { readonly finding: number; readonly since?: string; readonly until: string };
  /** Set when an earlier apply made the change as a side effect: the version that it wrote. Blame gives its author. */
  readonly sideEffectOf?: number;
}

export interface DiffChange extends FieldChange, ChangeOrigin {}

export interface ObjectDiff extends ObjectIdentity {
  readonly action: ObjectAction;
  /** They have an origin only when a version is compared with the last readable one before it. */
  readonly changes: readonly DiffChange[];
}

/** The actor of a change that was made outside the engine, and only taken into state by a later write. */
export const OUTSIDE_ACTOR = '(outside change)';

export interface BlameEntry extends Authorship, ObjectIdentity, FieldChange, ChangeOrigin {
  readonly action: ObjectAction;
}

export interface SearchHit extends ObjectIdentity {
  readonly state: string;
  readonly path: string;
  readonly firstVersion: number;
  readonly lastVersion: number;
  /** Whether the value is still there. */
  readonly current: boolean;
}

export interface PartSearchHit extends ObjectIdentity {
  readonly state: string;
  readonly version: number;
  /** Empty when it is the address that holds the text. */
  readonly path: string;
  /** Redacted, and as text. Of a long one, 200 characters around the first match. Absent for a hit in the address. */
  readonly value?: string;
  /** Set when `value` is only a part. An ellipsis marks each cut. */
  readonly truncated?: boolean;
}

export interface AttributeHistoryQuery {
  /** One resource instance. */
  readonly address: string;
  /** The name of a top-level attribute. */
  readonly attribute: string;
}

export interface AttributeValue {
  /** A version in which the object changed and had this value. */
  readonly version: number;
  /** Unredacted, as the state file holds it: a dynamic value is `{value, type}`. */
  readonly value: JsonValue;
}

const ADDRESS = { address: text('A target such as module.app.aws_instance.web[0], or output.NAME.') };

const RESOURCE_FILTERS = {
  ...TARGETS,
  provider: optional(text('Only objects of this provider, such as aws or aws.eu.')),
  type: optional(listOf(text('Only objects of these types, such as aws_s3_bucket.'))),
};

export const resourceOperations = {
  listResources: operation('GET /states/:state/resources', {
    summary: 'The objects of a version',
    needs: 'query',
    query: { ...PAGING, ...AT, ...RESOURCE_FILTERS } satisfies FieldsOf<ResourcesQuery>,
    result: returns.page<ResourceSummary>('ResourceSummary'),
  }),
  listResourcesInScope: operation('GET /resources', {
    summary: "The objects of the states in the token's scope, by state",
    needs: 'query',
    query: { ...PAGING, ...SCOPE, ...TIME, ...RESOURCE_FILTERS } satisfies FieldsOf<ScopeResourcesQuery>,
    result: returns.page<ScopedResource>('ScopedResource'),
  }),
  showObjects: operation('GET /states/:state/objects', {
    summary: 'The objects at an address, with their attributes',
    needs: 'query',
    query: { ...PAGING, ...REVEAL, ...AT, ...ADDRESS } satisfies FieldsOf<ShowQuery>,
    result: returns.page<ResourceDetail>('ResourceDetail'),
  }),
  listOutputs: operation('GET /states/:state/outputs', {
    summary: 'The outputs of a version',
    needs: 'query',
    query: { ...PAGING, ...REVEAL, ...AT },
    result: returns.page<OutputSummary>('OutputSummary'),
  }),
  diffVersions: operation('GET /states/:state/diff', {
    summary: 'What differs between two versions',
    needs: 'query',
    query: {
      ...PAGING,
      ...REVEAL,
      ...TARGETS,
      from: text('A version, a time or an age; 0, or a time before the first version, is the empty state.'),
      to: text('A version, a time or an age.'),
    } satisfies FieldsOf<DiffQuery>,
    result: returns.page<ObjectDiff>('ObjectDiff'),
  }),
  blame: operation('GET /states/:state/blame', {
    summary: 'Every change of an object or attribute from its creation on, oldest first',
    needs: 'query',
    query: {
      ...PAGING,
      ...REVEAL,
      ...ADDRESS,
      path: optional(text('A field path, such as ingress[0].cidr_blocks. Every attribute by default.')),
      at: optional(
        text(
          'Follow the objects that had the address at this version, time or age. By default, the last that had it.',
        ),
      ),
    } satisfies FieldsOf<BlameQuery>,
    result: returns.page<BlameEntry>('BlameEntry'),
  }),
  attributeHistory: operation('GET /states/:state/attribute-history', {
    summary: "The unredacted values of an object's attribute, newest first; recorded",
    needs: 'read-raw',
    query: {
      ...PAGING,
      address: text('One resource instance, such as aws_db_instance.main[0].'),
      attribute: text('The name of a top-level attribute.'),
    } satisfies FieldsOf<AttributeHistoryQuery>,
    result: returns.page<AttributeValue>('AttributeValue'),
  }),
  search: operation('GET /search', {
    summary: "Where a value stands or ever stood, in every state in the token's scope",
    needs: 'query',
    query: {
      ...PAGING,
      ...REVEAL,
      value: text('A whole attribute value, such as an id.'),
      state: optional(text('Search only this state.')),
      ...SCOPE,
    } satisfies FieldsOf<SearchQuery>,
    result: returns.page<SearchHit>('SearchHit'),
  }),
  searchParts: operation('GET /search/parts', {
    summary:
      "The values and addresses that contain a text, in one version of each state in the token's scope",
    needs: 'query',
    query: {
      ...PAGING,
      ...REVEAL,
      contains: text('Part of a value or of an address. Case is ignored.', { minLength: 1, maxLength: 200 }),
      state: optional(text('Search only this state.')),
      ...SCOPE,
      at: optional(text('A time or an age; with state, also a version. The newest versions by default.')),
    } satisfies FieldsOf<PartSearchQuery>,
    result: returns.page<PartSearchHit>('PartSearchHit'),
  }),
};

export class ResourcesApi {
  constructor(private readonly transport: Transport) {}

  list(state: string, query: ResourcesQuery = {}): List<ResourceSummary> {
    return this.transport.list(resourceOperations.listResources, { ...query, state });
  }

  /** Across states, without those that are deleted. */
  inScope(query: ScopeResourcesQuery = {}): List<ScopedResource> {
    return this.transport.list(resourceOperations.listResourcesInScope, query);
  }

  show(state: string, query: ShowQuery): List<ResourceDetail> {
    return this.transport.list(resourceOperations.showObjects, { ...query, state });
  }

  outputs(state: string, query: AtQuery & RevealQuery = {}): List<OutputSummary> {
    return this.transport.list(resourceOperations.listOutputs, { ...query, state });
  }

  diff(state: string, query: DiffQuery): List<ObjectDiff> {
    return this.transport.list(resourceOperations.diffVersions, { ...query, state });
  }

  /** Every change from creation on, oldest first. */
  blame(state: string, query: BlameQuery): List<BlameEntry> {
    return this.transport.list(resourceOperations.blame, { ...query, state });
  }

  /** One page, newest first and unredacted, so closed to readers and recorded. */
  attributeHistory(
    state: string,
    query: AttributeHistoryQuery & { cursor?: string; limit?: number },
    signal?: AbortSignal,
  ): Promise<Page<AttributeValue>> {
    return this.transport.call(resourceOperations.attributeHistory, { ...query, state }, signal);
  }

  search(query: SearchQuery): List<SearchHit> {
    return this.transport.list(resourceOperations.search, query);
  }

  /** Unlike `search`, it looks at one version of each state. */
  searchParts(query: PartSearchQuery): List<PartSearchHit> {
    return this.transport.list(resourceOperations.searchParts, query);
  }
}
