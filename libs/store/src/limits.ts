export interface Limits {
  readonly maxStateBytes: number;
  /** A state nested deeper than this is opaque. */
  readonly maxDepth: number;
  readonly maxNameLength: number;
  /** A run that is silent for longer counts as interrupted. */
  readonly runLeaseMs: number;
  /** For one SQL statement, and how many run at once. */
  readonly query: Readonly<Record<'seconds' | 'memoryMb' | 'rows' | 'concurrency', number>>;
}

export const DEFAULT_LIMITS: Limits = {
  maxStateBytes: 512 * 1024 * 1024,
  maxDepth: 256,
  maxNameLength: 200,
  runLeaseMs: 30_000,
  query: { seconds: 30, memoryMb: 1024, rows: 1_000_000, concurrency: 2 },
};
