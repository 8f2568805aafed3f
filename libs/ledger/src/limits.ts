export interface Limits {
  readonly maxStateBytes: number;
  /** A state nested deeper than this is opaque. */
  readonly maxDepth: number;
  readonly maxNameLength: number;
}

export const DEFAULT_LIMITS: Limits = { maxStateBytes: 512 * 1024 * 1024, maxDepth: 256, maxNameLength: 200 };
