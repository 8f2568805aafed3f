import type { LedgerClient } from '#client';
import type { DriftFinding, PlanCheck, RunSession, SecretPlace } from '#contract';
import type { JsonValue } from '#core';
import type { ArtifactKind, RunFinished, RunRecord } from '#recording';
import { Recorder, type RecorderOptions } from '../tap/recording/recorder.js';
import { spoolFile } from '../tap/recording/spool-file.js';
import { Withheld } from '../tap/recording/withheld.js';
import { WriteAheadLog } from '../tap/recording/write-ahead-log.js';
import { locationOf, type EngineDiagnostic } from './engine/messages.js';
import { RunRoutes } from './ledger.js';
import { spoolPath } from './paths.js';
import { outageLimitMs, persistently } from './persistently.js';
import { notify, type RunSettings } from './settings.js';

type Untimed<T> = T extends unknown ? Omit<T, 'at'> : never;

const HEARTBEATS_PER_LEASE = 4;

/** One job's part of a run in the ledger. */
export class Recording {
  readonly withheld = new Withheld();
  private readonly routes: RunRoutes;
  private readonly log: WriteAheadLog;
  private nextCall: number;
  private isFinished = false;

  constructor(
    private readonly settings: RunSettings,
    readonly session: RunSession,
  ) {
    this.routes = new RunRoutes(settings.ledger, session);
    this.nextCall = session.nextCall;
    this.withheld.add(session.token);
    settings.ledger.tokens.watch((token) => this.withheld.add(token));
    this.log = new WriteAheadLog({
      send: (batch) => this.routes.append(batch),
      spool: spoolFile(this.spoolPath, session.id, Buffer.from(session.spoolKey, 'base64')),
      clock: settings.clock,
      firstRecord: session.nextRecord,
      heartbeatMs: session.leaseMs / HEARTBEATS_PER_LEASE,
      retryForMs: outageLimitMs(settings),
      warn: (text) => notify(settings, text),
    });
  }

  get spoolPath(): string {
    return spoolPath(this.session.id, this.settings.env);
  }

  get halted(): AbortSignal {
    return this.log.halted;
  }

  recorder(options?: Pick<RecorderOptions, 'defers' | 'isRoutine' | 'replay'>): Recorder {
    return new Recorder({
      log: this.log,
      clock: this.settings.clock,
      nextCallNumber: () => this.nextCall++,
      withheld: this.withheld,
      fingerprintKey: Buffer.from(this.session.fingerprintKey, 'base64'),
      ...options,
    });
  }

  note(record: Untimed<RunRecord>): void {
    this.log.note(this.timed(record));
  }

  save(record: Untimed<RunRecord>): Promise<void> {
    return this.log.save(this.timed(record));
  }

  confirm(record: Untimed<RunRecord>): Promise<void> {
    return this.log.confirm(this.timed(record), 0, this.settings.stop);
  }

  /** Resolves when the server has every record so far, or is out of reach. */
  flush(): Promise<void> {
    return this.log.flushAll();
  }

  diagnose(found: EngineDiagnostic): void {
    const location = locationOf(found);
    const place = { address: found.address, location: location && this.withheld.scrubLocation(location) };
    this.note({ type: 'EngineDiagnosed', diagnostic: { ...this.withheld.scrubDiagnostic(found), ...place } });
  }

  upload(kind: ArtifactKind, bytes: Uint8Array): Promise<void> {
    return this.persistently(() => this.routes.upload(kind, bytes));
  }

  readState(): Promise<Buffer | undefined> {
    return this.persistently(() => this.routes.readState());
  }

  /** Newest first. Further pages are fetched only while the caller asks for more. */
  async *attributeHistory(address: string, attribute: string): AsyncGenerator<JsonValue> {
    let cursor: string | undefined;
    do {
      const page = await this.persistently(() =>
        this.routes.attributeHistory({ address, attribute }, cursor),
      );
      for (const { value } of page.items) yield value;
      cursor = page.nextCursor ?? undefined;
    } while (cursor !== undefined);
  }

  /** As the run, and waiting out an outage. */
  asRun<T>(use: (client: LedgerClient, timeout: AbortSignal) => Promise<T>): Promise<T> {
    return this.persistently(() => this.routes.call(use));
  }

  /** The open findings that this run's plan saw. */
  driftSeen(): Promise<DriftFinding[]> {
    return this.routes.driftSeen();
  }

  /** Only the first call counts. */
  async finish(ending: Omit<RunFinished, 'type' | 'at'>): Promise<void> {
    if (this.isFinished) return;
    this.isFinished = true;
    const record = { type: 'RunFinished', ...ending } as const;
    // Closing sends the record anyway, and more patiently.
    if (ending.readsBack) await this.save(record);
    else this.note(record);
  }

  checksOfPlan(): Promise<PlanCheck[]> {
    return this.routes.checksOfPlan();
  }

  unwrittenSecrets(): Promise<SecretPlace[]> {
    return this.routes.unwrittenSecrets();
  }

  /** Resolves with whether the server has every record. */
  close(): Promise<boolean> {
    return this.log.close();
  }

  private timed(record: Untimed<RunRecord>): RunRecord {
    return { ...record, at: this.settings.clock().getTime() };
  }

  private persistently<T>(request: () => Promise<T>): Promise<T> {
    return persistently(this.settings, request);
  }
}
