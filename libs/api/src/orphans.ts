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
}
