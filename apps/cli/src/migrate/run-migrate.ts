import type { LedgerClient } from '#client';
import type { StateSummary } from '#contract';
import { inScope, LedgerError } from '#core';
import { withLedger } from '../connection.js';
import { endsThePass } from '../mirror/mirror-location.js';
import { chdirIn, stateName, type StateOptions } from '../options.js';
import { counted, remark, report } from '../output/terminal.js';
import { requireConfirmation } from '../prompt.js';
import { placeOf } from '../run-settings.js';
import { stopOnFirstSignal } from '../stop-signal.js';
import { asWorkspace } from './as-workspace.js';
import { planDeparture, type Departure } from './departure.js';
import type { Migration, MoveOutcome } from './migration.js';
import { moveBack } from './move-back.js';
import { moveIn, previewMove, revisit } from './move-in.js';
import { OldHomes } from './old-homes.js';
import { showMoves, showUndo } from './report.js';

export interface MigrateOptions extends StateOptions {
  readonly scope?: string;
  readonly dryRun?: boolean;
  readonly undo?: boolean;
  readonly lockTable?: string;
  readonly organization?: string;
  readonly prefix?: string;
}

const locationOf = ({ mirror, migratedFrom }: StateSummary): string | undefined =>
  (mirror ?? migratedFrom)?.location;

async function chosenStates({ states }: LedgerClient, options: MigrateOptions): Promise<StateSummary[]> {
  const { scope } = options;
  if (scope === undefined) return [await states.get(stateName(options))];
  const chosen = (await states.list().all()).filter(
    (state) => inScope(scope, state.name) && locationOf(state),
  );
  if (chosen.length > 0) return chosen;
  throw new LedgerError(
    'not-found',
    'nothing_to_migrate',
    `No mirrored or migrated state matches ${scope}.`,
    {
      remedy: 'List the states with: tfledger states',
    },
  );
}

/** Gathers what becomes of each state. One's failure does not stop the others, unless they would meet it too. */
class Outcomes {
  readonly all: MoveOutcome[] = [];
  private ended: LedgerError | undefined;
  firstFailure: LedgerError | undefined;

  constructor(private readonly stop: AbortSignal) {}

  async of(
    state: string,
    location: string | undefined,
    step: () => Promise<MoveOutcome | undefined>,
  ): Promise<void> {
    try {
      if (this.ended) throw this.ended;
      this.stop.throwIfAborted();
      const outcome = await step();
      if (outcome) this.all.push(outcome);
    } catch (thrown) {
      const error = this.stop.aborted
        ? new LedgerError('unavailable', 'stopped', 'The command was stopped.', { remedy: 'Run it again.' })
        : thrown;
      if (!(error instanceof LedgerError)) throw error;
      if (endsThePass(error)) this.ended = error;
      this.firstFailure ??= error;
      this.all.push({
        state,
        location,
        status: 'failed',
        locks: [],
        warnings: [],
        code: error.code,
        reason: error.message,
        remedy: error.remedy,
      });
    }
  }
}

/** Every state is looked at before any moves, so that one question covers all. */
async function migrateAll(
  migration: Migration,
  states: readonly StateSummary[],
  outcomes: Outcomes,
  options: MigrateOptions,
): Promise<void> {
  const departures: Departure[] = [];
  for (const summary of states) {
    const [{ name: state, version, mirror }, location] = [summary, locationOf(summary)];
    await outcomes.of(state, location, async () => {
      if (location === undefined)
        return asWorkspace(migration, state, () => ({
          state,
          status: 'unchanged',
          version,
          locks: [],
          warnings: [],
        }));
      if (!mirror)
        return asWorkspace(migration, state, () => revisit(migration, { state, location }, version));
      const departure = await planDeparture(migration, { state, location });
      if (migration.dryRun) return asWorkspace(migration, state, () => previewMove(migration, departure));
      departures.push(departure);
      return undefined;
    });
  }
  const risks = departures.flatMap((departure) => departure.risks);
  if (risks.length > 0 && !migration.stop.aborted) {
    remark(...risks);
    await requireConfirmation(
      `Migrate ${departures.length === 1 ? departures[0]?.state : counted(departures.length, 'state')} all the same?`,
      options,
    );
  }
  for (const [index, departure] of departures.entries()) {
    if (departures.length > 1) remark(`[${index + 1}/${departures.length}] ${departure.state}`);
    const { state, location } = departure;
    await outcomes.of(state, location, () =>
      asWorkspace(migration, state, () => moveIn(migration, departure)),
    );
  }
}

async function undoAll(
  migration: Migration,
  states: readonly StateSummary[],
  outcomes: Outcomes,
): Promise<void> {
  for (const summary of states) {
    const [state, location] = [summary.name, locationOf(summary)];
    await outcomes.of(state, location, () => {
      if (location !== undefined) return moveBack(migration, { state, location }, summary);
      throw new LedgerError('conflict', 'never_migrated', `${state} did not come here by tfledger migrate.`, {
        remedy: 'To move it out, change the backend block and run "init -migrate-state".',
      });
    });
  }
}

export async function runMigrate(words: readonly string[], options: MigrateOptions): Promise<void> {
  const { lockTable, organization, prefix, dryRun, undo } = options;
  const site = { place: placeOf(await chdirIn(words)), words };
  await withLedger(options, async (connection) => {
    const states = await chosenStates(connection.client, options);
    const stopping = new AbortController();
    const stop = stopping.signal;
    stopOnFirstSignal(stopping);
    const migration = {
      connection,
      homes: new OldHomes(stop),
      site,
      lockTable,
      organization,
      prefix,
      dryRun,
      stop,
    };
    const outcomes = new Outcomes(stop);
    await (undo ? undoAll(migration, states, outcomes) : migrateAll(migration, states, outcomes, options));

    const { firstFailure } = outcomes;
    if (firstFailure && options.scope === undefined) throw firstFailure;
    const all = outcomes.all.toSorted((a, b) => (a.state < b.state ? -1 : 1));
    report(options, all, () =>
      undo ? all.flatMap(showUndo) : showMoves(all, connection.temporary ? 'TFLEDGER_URL' : connection.url),
    );
    if (dryRun) remark('Nothing was changed.');
    if (!firstFailure) return;
    const failed = all.filter(({ status }) => status === 'failed').length;
    throw new LedgerError(
      'conflict',
      'migration_incomplete',
      `${counted(failed, 'state')} of ${all.length} cannot be moved.`,
      {
        remedy: 'The reasons are listed. The same command takes up those that are left.',
      },
    );
  });
}
