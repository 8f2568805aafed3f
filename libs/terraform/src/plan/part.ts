/** A stretch of a payload. Payloads are cut so that most of their parts come again in the next one. */
export interface Part {
  readonly bytes: Buffer;
  /** It will not come again, so it is not kept for sharing. */
  readonly literal?: boolean;
}
