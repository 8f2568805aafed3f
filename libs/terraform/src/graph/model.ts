export interface GraphNode {
  /** An object's is its address, followed by its key if it is deposed. */
  readonly id: string;
  /** A `group` stands for all objects of a resource that something depends on; a `state` is another state. */
  readonly kind: 'resource' | 'data' | 'provider' | 'group' | 'state';
  readonly label: string;
  readonly address?: string;
  readonly deposed?: string;
  readonly tainted?: boolean;
  /** The id of an object's provider node. */
  readonly provider?: string;
  readonly inCycle?: boolean;
}

/** `from` depends on `to`. */
export interface GraphEdge {
  readonly from: string;
  readonly to: string;
}

export interface GraphCycle {
  /** Node ids. Each depends on the next, and the last on the first. */
  readonly members: readonly string[];
  /** Objects in further cycles that are tangled with this one. */
  readonly others: readonly string[];
}

/** A dependency on a resource that the state does not have. */
export interface DanglingEdge {
  readonly from: string;
  readonly dependency: string;
}

export interface GraphView {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** Of the whole state, even when the view is of a part. */
  readonly cycles: readonly GraphCycle[];
  readonly dangling: readonly DanglingEdge[];
}

/** State alone cannot tell whether a dependant is replaced, updated or left alone: that is `unknown`. */
export type ImpactEffect = 'replace' | 'update' | 'none' | 'unknown' | 'destroy' | 'read';

export interface ImpactedObject {
  readonly address: string;
  readonly deposed?: string;
  /** False for a dependant. */
  readonly selected: boolean;
  readonly effect: ImpactEffect;
  /** The run whose plan shows the effect on a dependant. */
  readonly shownBy?: string;
  /** Its own setting, or one that a dependant forces on it. */
  readonly createBeforeDestroy: boolean;
  /** Places in one sequence from 1, were every object replaced. A data source is read at its `createStep`. */
  readonly destroyStep?: number;
  readonly createStep?: number;
}

export type DrawingFormat = 'dot' | 'mermaid';

/** `repetition-changed`: `count` or `for_each` was added, removed or swapped. `disabled`: OpenTofu's `enabled`. */
export type OrphanReason =
  | 'block-removed'
  | 'count-shrunk'
  | 'key-removed'
  | 'module-removed'
  | 'repetition-changed'
  | 'no-move-target'
  | 'disabled';

/** An object in state that the configuration no longer has. */
export interface Orphan {
  /** As the state has it. */
  readonly address: string;
  readonly mode: 'managed' | 'data';
  readonly reason: OrphanReason;
  /** Where a `moved` block takes it before it is destroyed. */
  readonly movedTo?: string;
  /** Set when a `removed` block has the apply drop it from the state, and not destroy it. */
  readonly forgotten?: boolean;
}
