import { backendAddress, LedgerClient } from '#client';
import type {
  AttributeHistoryQuery,
  AttributeValue,
  BatchReceipt,
  DriftFinding,
  Page,
  PlanCheck,
  RunSession,
  SecretPlace,
  StartRun,
} from '#contract';
import { LedgerError } from '#core';
import { nodeFetch } from '#local';
import type { ArtifactKind, RecordBatch } from '#recording';
import type { LedgerAddress } from './settings.js';

const BATCH_TIMEOUT_MS = 20_000;
const TRANSFER_TIMEOUT_MS = 300_000;
/** The wanted value is nearly always among the last few. */
const HISTORY_PAGE_SIZE = 20;

export function startRun({ client, state }: LedgerAddress, request: StartRun): Promise<RunSession> {
  return client.recording.start(state, request);
}

/** The routes that take a run's own token. Each call fails in bounded time. */
export class RunRoutes {
  private readonly client: LedgerClient;

  constructor(
    private readonly ledger: LedgerAddress,
    private readonly session: RunSession,
  ) {
    this.client = new LedgerClient({ url: ledger.url, token: session.token, fetch: nodeFetch });
  }

  append(batch: RecordBatch): Promise<BatchReceipt> {
    return this.client.recording.append(this.session.id, batch, AbortSignal.timeout(BATCH_TIMEOUT_MS));
  }

  upload(kind: ArtifactKind, bytes: Uint8Array): Promise<void> {
    return this.client.recording.upload(
      this.session.id,
      kind,
      bytes,
      AbortSignal.timeout(TRANSFER_TIMEOUT_MS),
    );
  }

  attributeHistory(query: AttributeHistoryQuery, cursor: string | undefined): Promise<Page<AttributeValue>> {
    const signal = AbortSignal.timeout(TRANSFER_TIMEOUT_MS);
    return this.client.resources.attributeHistory(
      this.ledger.state,
      { ...query, cursor, limit: HISTORY_PAGE_SIZE },
      signal,
    );
  }

  call<T>(use: (client: LedgerClient, timeout: AbortSignal) => Promise<T>): Promise<T> {
    return use(this.client, AbortSignal.timeout(TRANSFER_TIMEOUT_MS));
  }

  driftSeen(): Promise<DriftFinding[]> {
    return this.client.drift.list(this.ledger.state, { run: this.session.id }).all();
  }

  checksOfPlan(): Promise<PlanCheck[]> {
    return this.client.checks.ofRun(this.session.id).all();
  }

  unwrittenSecrets(): Promise<SecretPlace[]> {
    return this.client.secrets.unwritten(this.session.id).all();
  }

  /** The state as the engine is about to get it, which unlike the API never waits for a read model. */
  async readState(): Promise<Buffer | undefined> {
    const response = await nodeFetch(backendAddress(this.ledger.url, this.ledger.state), {
      headers: { authorization: `Basic ${btoa(`tfledger:${this.session.token}`)}` },
      signal: AbortSignal.timeout(TRANSFER_TIMEOUT_MS),
    });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.ok || response.status === 404) return response.status === 200 ? body : undefined;
    const kind = response.status >= 500 || response.status === 429 ? 'unavailable' : 'forbidden';
    throw new LedgerError(kind, 'state_unreadable', `The server answered ${response.status} for the state.`);
  }
}
