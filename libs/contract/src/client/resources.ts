import type { Page } from '../common.js';
import type {
  AtQuery,
  AttributeHistoryQuery,
  AttributeValue,
  BlameEntry,
  BlameQuery,
  DiffQuery,
  ObjectDiff,
  OutputSummary,
  ResourceDetail,
  ResourcesQuery,
  ResourceSummary,
  RevealQuery,
  SearchHit,
  SearchQuery,
  ShowQuery,
} from '../resources.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class ResourcesApi {
  constructor(private readonly transport: Transport) {}

  list(state: string, query: ResourcesQuery = {}): List<ResourceSummary> {
    return this.transport.list(statePath(state, '/resources'), query);
  }

  show(state: string, query: ShowQuery): List<ResourceDetail> {
    return this.transport.list(statePath(state, '/objects'), query);
  }

  outputs(state: string, query: AtQuery & RevealQuery = {}): List<OutputSummary> {
    return this.transport.list(statePath(state, '/outputs'), query);
  }

  diff(state: string, query: DiffQuery): List<ObjectDiff> {
    return this.transport.list(statePath(state, '/diff'), query);
  }

  /** Every change from creation on, oldest first. */
  blame(state: string, query: BlameQuery): List<BlameEntry> {
    return this.transport.list(statePath(state, '/blame'), query);
  }

  /** One page, newest first and unredacted, so closed to readers and recorded. */
  attributeHistory(
    state: string,
    query: AttributeHistoryQuery & { cursor?: string; limit?: number },
    signal?: AbortSignal,
  ): Promise<Page<AttributeValue>> {
    return this.transport.json('GET', statePath(state, '/attribute-history'), { query, signal });
  }

  search(query: SearchQuery): List<SearchHit> {
    return this.transport.list('/search', query);
  }
}
