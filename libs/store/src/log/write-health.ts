import { randomBytes } from 'node:crypto';
import { pause, type IdSource } from '#core';
import type { ChainedLog } from './chained-log.js';
import { PAYLOAD_STREAM_PREFIX } from './port.js';

/** Readers of the log pass over it, as over any payload. */
const PROBE_STREAM = `${PAYLOAD_STREAM_PREFIX}probe`;
const MAX_PROBE_WAIT_MS = 1000;

/** Whether the store takes writes. One that is full, read-only or waiting for a standby still answers reads. */
export class WriteHealth {
  private probing: Promise<unknown> | undefined;

  constructor(
    private readonly log: ChainedLog,
    private readonly newId: IdSource,
  ) {}

  /** Fails as the last refused append did, until one as large has succeeded. An idle server tries one itself. */
  async require(): Promise<void> {
    const { refused } = this.log;
    if (!refused) return;
    this.probing ??= this.log
      .appendAtEnd(PROBE_STREAM, [{ id: this.newId(), type: 'Probe', data: randomBytes(refused.bytes) }])
      .catch((error: unknown) => error)
      .finally(() => (this.probing = undefined));
    const answered = new AbortController();
    await Promise.race([this.probing, pause(MAX_PROBE_WAIT_MS, answered.signal)]);
    answered.abort();
    if (this.log.refused) throw this.log.refused.error;
  }
}
