import { hostname } from 'node:os';
import type { CopyOutcome, PulledCopy } from '#contract';
import { LedgerError } from '#core';
import { scanState, serverOf, type Backend, type PlanFile } from '#terraform';
import { encryptsState } from '../directory/encryption.js';
import { persistently } from '../persistently.js';
import { notify, type RunSettings } from '../settings.js';
import { EngineBackend, type BackendAccess } from './engine-backend.js';

/** A copy is overtaken when another run or a mirror adds a version between its pull and its arrival. */
const MAX_COPY_ATTEMPTS = 3;
const MAX_STATE_DEPTH = 500;

export const COPY_ENCRYPTED = 'TFLEDGER_COPY_ENCRYPTED';

function versionName(bytes: Buffer | undefined): string {
  const { lineage, serial } = bytes ? scanState(bytes, { maxDepth: MAX_STATE_DEPTH }) : {};
  return lineage ? `${lineage}/${serial}` : '';
}

/** A state in another backend, and its copy in the ledger. */
export class MirroredState {
  readonly backend: EngineBackend;
  readonly location: string;
  /** The backend's settings, credentials included. */
  readonly config: Backend['config'];
  readonly isEncrypted: boolean;
  /** A pull decrypts, so a state that OpenTofu encrypts is copied only on request. */
  readonly isCopied: boolean;
  /** As last pulled. */
  bytes: Buffer | undefined;
  readonly server: string | undefined;
  private readonly settings: RunSettings;

  constructor(setup: BackendAccess) {
    const { settings, engine, workingDirectory, mirror } = setup;
    this.settings = settings;
    this.location = mirror.location;
    this.server = serverOf(mirror.backend, mirror.location, settings.env, hostname());
    this.backend = new EngineBackend(setup);
    const isEncrypted = engine.name === 'tofu' && encryptsState(workingDirectory, settings.env);
    this.config = mirror.backend.config;
    this.isEncrypted = isEncrypted;
    this.isCopied = !isEncrypted || /^(1|true)$/i.test(settings.env[COPY_ENCRYPTED] ?? '');
  }

  /** Brings the ledger up to date with the backend. */
  async copy({
    stop,
    ...apply
  }: Pick<PulledCopy, 'applied' | 'succeeded'> & { stop?: AbortSignal } = {}): Promise<
    CopyOutcome | undefined
  > {
    if (!this.isCopied) return undefined;
    const { settings, location } = this;
    const { mirrors } = settings.ledger.client;
    for (let attempt = 1; ; attempt++) {
      const after = (await persistently(settings, () => mirrors.find(location)))?.version ?? 0;
      const bytes = (this.bytes = await this.backend.pull(stop));
      const copied = await persistently(settings, () =>
        mirrors.copyPulled(settings.ledger.state, bytes, { ...apply, location, after, server: this.server }),
      );
      this.report(copied, after);
      if (copied.outcome !== 'older' || attempt === MAX_COPY_ATTEMPTS) return copied;
    }
  }

  /** A plan may have waited for the lock, behind a write that the ledger has not seen. */
  async catchUpWith(plan: PlanFile | undefined): Promise<void> {
    if (plan && this.isCopied && versionName(plan.priorState) !== versionName(this.bytes)) await this.copy();
  }

  /** A state may move while its plan waits for approval. It cannot once the apply has started. */
  async requireNotMigrated(): Promise<void> {
    const { settings, location } = this;
    const { client, state } = settings.ledger;
    if (!(await persistently(settings, () => client.mirrors.find(location)))?.migrated) return;
    const message = `Nothing was applied, because ${state} has moved from ${location} to tfledger.`;
    throw new LedgerError('conflict', 'state_migrated', message, {
      remedy: 'Make the backend block an empty backend "http" {}, run "init -reconfigure", and plan again.',
    });
  }

  requireCopied(): void {
    if (this.isCopied) return;
    throw new LedgerError(
      'conflict',
      'state_encrypted',
      'OpenTofu encrypts this state, so tfledger has no copy to edit.',
      {
        remedy: `Use the engine's own command, or set ${COPY_ENCRYPTED}=1 to let tfledger keep copies under its own keys.`,
      },
    );
  }

  /** Has the engine write the staged edit, and checks that the backend then holds it. Resolves with its version. */
  async pushStaged(id: string, holdsLock?: () => Promise<boolean>): Promise<number> {
    const { client, state } = this.settings.ledger;
    // A new version drops the edit. The engine's own check would not do: it lets any file replace an empty state, and
    // the edit may rest on a copy that somebody else sent.
    const { version = 0 } = (await this.copy()) ?? {};
    const file = await client.mirrors.exportStaged(state, id);
    await this.backend.push(file, { lock: !(await holdsLock?.()) });
    await this.copy();
    // A mirror that follows the backend may have brought it in first.
    const landed = (await client.states.versions(state).all()).find((one) => one.version === version + 1);
    if (landed && !landed.copied && landed.event !== 'StateWritten') return landed.version;
    throw new LedgerError(
      'conflict',
      'push_unconfirmed',
      `After the push, ${this.location} does not hold what was pushed.`,
      {
        remedy:
          'Somebody may have written to it since. See what it holds with "tfledger diff", and try again.',
      },
    );
  }

  private report({ outcome, version, writer, lineageChange }: CopyOutcome, after: number): void {
    const { settings, location } = this;
    const { state } = settings.ledger;
    if (writer === 'outside' && after > 0)
      notify(
        settings,
        `${location} was written outside tfledger. That is now version ${version} of ${state}.`,
      );
    if (lineageChange)
      notify(
        settings,
        `Warning: it has another lineage than version ${version - 1}, so it may be an unrelated state.`,
      );
    if (outcome === 'deleted' && after > 0)
      notify(settings, `${location} holds no state, so ${state} counts as deleted.`);
  }
}
