import type { DrawingFormat } from '../../../terraform/src/graph/model.js';
import type { GraphQuery, Impact, ImpactQuery, LinksQuery, StateGraph, StateLink } from '../graph.js';
import type { List } from './list.js';
import { statePath } from './paths.js';
import type { Transport } from './transport.js';

export class GraphApi {
  constructor(private readonly transport: Transport) {}

  get(state: string, query: GraphQuery = {}): Promise<StateGraph> {
    return this.transport.json('GET', statePath(state, '/graph'), { query });
  }

  async draw(state: string, format: DrawingFormat, query: GraphQuery = {}): Promise<string> {
    const bytes = await this.transport.bytes(statePath(state, '/graph/drawing'), {
      query: { ...query, format },
    });
    return new TextDecoder().decode(bytes);
  }

  /** Also the preview of a taint. */
  impact(state: string, query: ImpactQuery): Promise<Impact> {
    return this.transport.json('GET', statePath(state, '/impact'), { query });
  }

  links(state: string, query: LinksQuery = {}): List<StateLink> {
    return this.transport.list(statePath(state, '/links'), query);
  }
}
