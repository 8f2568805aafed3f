import type { DrawingFormat, GraphView, ImpactedObject } from '../../terraform/src/graph/model.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { AtQuery, UnreadStates } from './common.js';
import { AT, PAGING } from './declaring/common-fields.js';
import { flag, listOf, oneOf, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface StateGraph extends GraphView {
  readonly version: number;
}

/** A `terraform_remote_state` data source, or a Terragrunt `dependency` block, by which one state reads another. */
export interface StateLink {
  readonly producer: string;
  readonly consumer: string;
  readonly address: string;
  /**
   * Set for a `dependency` block. Its `address` is `dependency.NAME`, which is no object's, and its `outputs` are the
   * producer's newest. Only those `dependants` are known that hold a copy of one, or depend on an object that does.
   */
  readonly via?: 'terragrunt';
  /** Where it reads the producer, if that is not in this ledger. */
  readonly location?: string;
  /** All the outputs that it read, each with the dependants that hold a copy of its value. */
  readonly outputs: readonly { readonly name: string; readonly usedBy: readonly string[] }[];
  /** The consumer's objects that depend on the data source. */
  readonly dependants: readonly string[];
}

export interface ReaderDependant {
  readonly address: string;
  /** Those of the reader's `outputs` that it holds a copy of. */
  readonly holds: readonly string[];
}

/** A link from another state, through which a replacement may reach that state. */
export interface ImpactedReader {
  readonly state: string;
  readonly address: string;
  /** As in `StateLink`. */
  readonly via?: 'terragrunt';
  /**
   * The outputs that show a value of an affected object, or that the replacement's recorded plan changes.
   * State does not say what an output is computed from, so others may change too.
   */
  readonly outputs: readonly string[];
  /** What depends on the data source. Absent when not known: the state is damaged, or there are too many readers. */
  readonly dependants?: readonly ReaderDependant[];
}

export interface Impact {
  readonly version: number;
  /** Each after those that it depends on. */
  readonly objects: readonly ImpactedObject[];
  /** The states in the token's scope that read this one. Given for the newest version only. */
  readonly readers?: readonly ImpactedReader[];
  /** The token's scope, when states outside it may read this one too. */
  readonly readersWithin?: string;
  readonly unread?: UnreadStates;
}

export interface GraphQuery extends AtQuery {
  /** Only these objects, what they depend on and what depends on them. */
  readonly target?: readonly string[];
  /** How many edges away from the targets to go. */
  readonly depth?: number;
  /** Keeps the edges that longer paths imply. */
  readonly allEdges?: boolean;
}

export interface ImpactQuery extends AtQuery {
  readonly target: readonly string[];
}

export interface LinksQuery {
  /** Only the links that read this output of the state. */
  readonly output?: string;
}

const GRAPH_VIEW = {
  ...AT,
  target: optional(listOf(text('Only these objects, what they depend on and what depends on them.'))),
  depth: optional(wholeNumber('How many edges away from the targets to go.')),
  allEdges: flag('Keep the edges that longer paths imply.'),
} satisfies FieldsOf<GraphQuery>;

export const graphOperations = {
  getGraph: operation('GET /states/:state/graph', {
    summary: 'The dependency graph of a version, with its cycles and dangling edges',
    needs: 'query',
    query: GRAPH_VIEW,
    result: returns.json<StateGraph>('StateGraph'),
  }),
  drawGraph: operation('GET /states/:state/graph/drawing', {
    summary: 'The dependency graph in DOT or Mermaid',
    needs: 'query',
    query: { ...GRAPH_VIEW, format: oneOf('The language to draw in.', ['dot', 'mermaid']) },
    result: returns.file('text/plain'),
  }),
  getImpact: operation('GET /states/:state/impact', {
    summary: 'What replacing the targets can touch, and in which order; the preview of a taint',
    needs: 'query',
    query: {
      ...AT,
      target: listOf(text('What would be replaced.'), { minItems: 1 }),
    } satisfies FieldsOf<ImpactQuery>,
    result: returns.json<Impact>('Impact'),
  }),
  listLinks: operation('GET /states/:state/links', {
    summary:
      'The states that this one reads through terraform_remote_state or Terragrunt, and those that read it',
    needs: 'query',
    query: {
      ...PAGING,
      output: optional(text('Only the links that read this output of the state.')),
    } satisfies FieldsOf<LinksQuery>,
    result: returns.page<StateLink>('StateLink'),
  }),
};

export class GraphApi {
  constructor(private readonly transport: Transport) {}

  get(state: string, query: GraphQuery = {}): Promise<StateGraph> {
    return this.transport.call(graphOperations.getGraph, { ...query, state });
  }

  async draw(state: string, format: DrawingFormat, query: GraphQuery = {}): Promise<string> {
    const bytes = await this.transport.call(graphOperations.drawGraph, { ...query, state, format });
    return new TextDecoder().decode(bytes);
  }

  /** Also the preview of a taint. */
  impact(state: string, query: ImpactQuery): Promise<Impact> {
    return this.transport.call(graphOperations.getImpact, { ...query, state });
  }

  links(state: string, query: LinksQuery = {}): List<StateLink> {
    return this.transport.list(graphOperations.listLinks, { ...query, state });
  }
}
