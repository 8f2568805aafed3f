import type { GraphView, ImpactedObject } from '../../terraform/src/graph/model.js';
import type { AtQuery } from './resources.js';

export interface StateGraph extends GraphView {
  readonly version: number;
}

/** A `terraform_remote_state` data source in one state that reads another. */
export interface StateLink {
  readonly producer: string;
  readonly consumer: string;
  readonly address: string;
  /** All the outputs that it read, each with the dependants that hold a copy of its value. */
  readonly outputs: readonly { readonly name: string; readonly usedBy: readonly string[] }[];
  /** The consumer's objects that depend on the data source. */
  readonly dependants: readonly string[];
}

export interface Impact {
  readonly version: number;
  /** Each after those that it depends on. */
  readonly objects: readonly ImpactedObject[];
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
