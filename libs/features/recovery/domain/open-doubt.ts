/** A doubt as it is stored, encrypted. What was sent stays in the run's records. */
export interface OpenDoubt {
  readonly id: string;
  readonly run: string;
  readonly call?: number;
  readonly operation: 'create' | 'invoke';
  readonly address?: string;
  readonly resourceType?: string;
  readonly provider?: string;
  readonly alias?: string;
  readonly cause: 'unanswered' | 'unattributed' | 'untapped' | 'unsaved';
  readonly startedAt: string;
  readonly raisedAt: string;
  readonly unprovisioned: boolean;
  /** The create failed and left an object, which the engine would have tainted. */
  readonly failed?: boolean;
  readonly objectId?: string;
  readonly repeated?: { readonly time: string; readonly actor: string; readonly run?: string };
  /** The id of another object that has had its address since. Importing that one again settles nothing. */
  readonly repeatId?: string;
}
