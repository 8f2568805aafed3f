export interface SecretsQuery {
  /** A target. */
  readonly address?: string;
  /** Only secrets still in use that were last written longer ago than this, such as `90d`. */
  readonly olderThan?: string;
  /** Only secrets still in use that cannot be read back. */
  readonly undetectable?: boolean;
  /** Show the keys of sensitive maps in paths. Values are never shown. */
  readonly reveal?: boolean;
}

export interface SecretEvent {
  readonly type: 'written' | 'unreadable' | 'cleared';
  readonly time: string;
  readonly actor: string;
  readonly who?: string;
  readonly runId?: string;
  readonly version: number;
  /** The value written is one that this secret had before. */
  readonly reused?: boolean;
}

export interface SecretPlace {
  readonly address: string;
  readonly path: string;
}

/** A secret's history, without its value. */
export interface SecretSummary extends SecretPlace {
  /** How many distinct successive real values it had. A placeholder is never a write. */
  readonly writes: number;
  readonly unreadableReads: number;
  readonly lastWritten?: SecretEvent;
  readonly ageDays?: number;
  /** Whether an old value ever came back. */
  readonly reused: boolean;
  readonly cleared: boolean;
  /** A `*_wo` attribute, which never reaches state. */
  readonly writeOnly: boolean;
  /** It cannot be read back, so nothing can tell whether it was changed outside. */
  readonly outsideChangesUndetectable: boolean;
  /** Where the same value stands now, in the states of the token's scope; 50 places at most. */
  readonly alsoUsedAt: readonly (SecretPlace & { readonly state: string })[];
  /** The last 100 events, oldest first. */
  readonly history: readonly SecretEvent[];
}
