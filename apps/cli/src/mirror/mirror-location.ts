import type { LedgerClient } from '#client';
import { requireTrustedName, type Mirror } from '#contract';
import { hasCode, LedgerError, retry, retryable } from '#core';
import { copyHistory, type Copying } from './copy-history.js';
import { NAME_REFUSALS, remedyForName, requireNameable, type NamePreview } from './naming.js';
import { emptyTally, type Outcome, type Tally } from './outcome.js';
import { pendingVersions } from './pending.js';
import { warningsSinceMove } from './since-move.js';
import { changedMeanwhile, isLasting, type History } from './source.js';

const RETRIES = { attempts: 4, backoffMs: 500 };

/** The next try reads the mirror and the listing anew, and goes on from there. */
const RACES = ['mirror_moved_on', 'source_changed', 'state_migrated'];

export interface Mirroring extends Omit<Copying, 'client'> {
  /** Absent in a dry run where there is no ledger yet. */
  readonly client?: LedgerClient;
  /** Put before each new name. */
  readonly into: string;
  /** Set in a dry run. */
  readonly preview?: NamePreview;
}

type Status = Pick<Outcome, 'status' | 'version' | 'pending'>;

function mayPass(error: unknown): error is LedgerError {
  return (
    error instanceof LedgerError &&
    (['unavailable', 'rate-limited'].includes(error.kind) || hasCode(error, ...RACES))
  );
}

/** Whether nothing else could be done either. */
export function endsThePass(error: unknown): boolean {
  if (!(error instanceof LedgerError)) return true;
  return (
    error.kind === 'unauthenticated' ||
    hasCode(error, 'forbidden', 'server_unreachable', 'unexpected_response', 'unknown_route')
  );
}

/** One object's way into the ledger. */
export class LocationMirror {
  private readonly tally: Tally = emptyTally();
  /** Known once the object has proved to be a state. */
  private state: string | undefined;
  private isBound = false;

  /** With `mayWait`, a deleted state that has no name yet leaves it to any living one, and `run` gives nothing. */
  constructor(
    private readonly mirroring: Mirroring,
    private history: History,
    private readonly mayWait = false,
  ) {}

  async run(): Promise<Outcome | undefined> {
    const { stop } = this.mirroring;
    try {
      const status = await retry<Status | undefined>(
        async (attempt) => {
          try {
            if (attempt > 1) await this.listAgain();
            return { value: await this.attempt() };
          } catch (error) {
            if (!mayPass(error)) throw error;
            return retryable(error);
          }
        },
        { ...RETRIES, signal: stop },
      );
      return status && this.outcome(status);
    } catch (error) {
      if (stop.aborted)
        return this.isBound
          ? this.outcome({ status: 'failed', code: 'stopped', reason: 'The command was stopped.' })
          : undefined;
      if (endsThePass(error)) throw error;
      return this.outcomeOfFailure(error as LedgerError);
    }
  }

  /** A mirror that cannot be kept up has failed, whatever the cause. */
  private outcomeOfFailure(error: LedgerError): Outcome {
    const { obstacle, location } = this.history;
    const lasts =
      error === obstacle ? !mayPass(obstacle) : hasCode(error, ...NAME_REFUSALS) || isLasting(error);
    const status = lasts && !this.isBound ? 'skipped' : 'failed';
    return this.outcome({
      status,
      code: error.code,
      reason: error.message,
      remedy: remedyForName(error, location),
    });
  }

  private outcome(status: Status & Pick<Outcome, 'code' | 'reason' | 'remedy'>): Outcome {
    const deleted = (this.state !== undefined && this.isDeleted()) || undefined;
    return { location: this.history.location, state: this.state, ...status, deleted, ...this.tally };
  }

  private isDeleted(): boolean {
    return this.history.versions.at(-1)?.size === 0;
  }

  private async listAgain(): Promise<void> {
    const history = await this.mirroring.downloads.source.historyAt(this.history.location);
    if (!history) throw changedMeanwhile();
    this.history = history;
  }

  private async attempt(): Promise<Status | undefined> {
    const { client, downloads, into, preview } = this.mirroring;
    const { location, name, versions, obstacle } = this.history;
    if (obstacle) throw obstacle;
    requireNameable(location);
    const known = await client?.mirrors.find(location);
    if (known) requireTrustedName(known, (into + name).normalize('NFC'));
    if (client && known) return this.catchUp(client, known);

    const probe = await downloads.probe(this.history);
    if (this.mayWait && this.isDeleted()) return undefined;
    this.state = (into + name).normalize('NFC');
    if (preview || !client) {
      await preview?.take(this.state, location);
      return { status: 'pending', pending: versions.length };
    }
    const mirror = await client.mirrors.open(this.state, location);
    if (mirror.version > 0) return this.catchUp(client, mirror);
    this.isBound = true;
    return {
      status: 'current',
      version: await copyHistory({ ...this.mirroring, client }, mirror, this.history, this.tally, probe),
    };
  }

  private async catchUp(client: LedgerClient, mirror: Mirror): Promise<Status> {
    const { downloads, preview } = this.mirroring;
    const { state, location, listed, version } = mirror;
    [this.state, this.isBound] = [state, true];
    if (mirror.migrated) {
      this.tally.warnings.push(...(await warningsSinceMove(client, downloads, state, this.history)));
      return { status: 'migrated', version };
    }
    const pending = pendingVersions(this.history.versions, listed).length;
    if (preview) return { status: pending > 0 ? 'pending' : 'current', version, pending };
    if (listed && pending === 0) {
      await client.mirrors.confirm(state, location, listed.id);
      return { status: 'current', version };
    }
    // The ledger may have got a later version since the listing, whose newest would then be taken for a newer one.
    if (version > 0) await this.listAgain();
    if (this.history.obstacle) throw this.history.obstacle;
    return {
      status: 'current',
      version: await copyHistory({ ...this.mirroring, client }, mirror, this.history, this.tally),
    };
  }
}
