import type { StateSummary } from '#contract';

import { hasHadModule, lastRevisionAt, revisionWithId } from '#features/history';
import { viewMaker, type StateView } from '#features/query';
import { authorOf, findVersion, stateSummary, versionThen } from '#features/states';
import type { StateReader } from '#redaction';
import type { Ledger, Vault } from '#store';

import { CheckText } from './domain/check-text.js';
import {
  compareViolations,
  type Found,
  type ViolationEvent,
  type ViolationList,
} from './domain/violations.js';
import { hiddenFrom } from './hidden-values.js';
import { cannotRun, runOn, type CheckRow } from './run-on.js';
import type { LoadedCheck } from './saved-checks.js';
import { db } from './tables.js';

const MAX_LOGGED = 20;
const MAX_LOGGED_ADDRESS_LENGTH = 400;

/** One append takes the events of about this long, and at most about this many. */
const BATCH_MS = 2000;
const BATCH_EVENTS = 100;

/** How far one check has got in one state. */
interface Standing {
  readonly check: LoadedCheck;
  /** The next version to run on. */
  next: number;
  /** Whether `open` is what the version before that has. */
  isExact: boolean;
  open: readonly Found[];
  /** In how many objects of the last version that it ran on something that it names is secret. */
  hidden?: number;
}

function standingOf({ tables, state }: StateReader, check: LoadedCheck): Standing {
  const own = { state, check_id: check.id };
  const progress = tables.get(
    db
      .selectFrom('check_progress')
      .selectAll()
      .where((row) => row.and(own)),
  );
  if (!progress) {
    const next = check.history ? 1 : Math.max(1, versionThen(tables, state, check.createdAt).version);
    return { check, next, isExact: next === 1, open: [] };
  }
  const rows = db.selectFrom('violations').select(['address', 'fingerprint']).where('ended_in', 'is', null);
  const open = tables
    .all(rows.where((row) => row.and(own)))
    .map(({ address, fingerprint }) => ({ address: address || undefined, fingerprint }));
  return { check, next: progress.version + 1, isExact: progress.failed_in !== progress.version, open };
}

/** Events hold addresses in clear, and a check can select any value under that name. */
function foundOf(
  { reader: { tables, state }, version }: StateView,
  vault: Vault,
  check: string,
  row: CheckRow,
): Found {
  const { address = '', rest } = row;
  const isAddress =
    lastRevisionAt(tables, { state, address, deposed: '', version }) !== undefined ||
    hasHadModule(tables, state, address, version);
  const fingerprint = vault.fingerprint(JSON.stringify(['violation', check, rest, isAddress ? '' : address]));
  return { address: isAddress ? address : undefined, fingerprint };
}

function formerAddress(
  { reader: { tables, state }, version }: StateView,
  address: string,
): string | undefined {
  const revision = lastRevisionAt(tables, { state, address, deposed: '', version });
  const isMove = revision?.version === version && revision.action === 'moved';
  return isMove ? revisionWithId(tables, revision.previous)?.address : undefined;
}

type ViewAt = (version: number) => StateView;

/** A violation does not end because its value has become secret: the version before then lacks it too, as it is shown today. */
async function findViolations(
  ledger: Ledger,
  viewAt: ViewAt,
  vault: Vault,
  standing: Standing,
): Promise<void> {
  const { check, open, next } = standing;
  const view = viewAt(next);
  const result = await runOn(ledger, [view], check.sql);
  const found = result.rows.map((row) => foundOf(view, vault, check.id, row));
  const hidden = new Set<string | undefined>(
    (await hiddenFrom(new CheckText(check.sql), view, result)).map(({ address }) => address),
  );
  const without = (violations: readonly Found[], others: readonly { address?: string }[]): Found[] => {
    const addresses = new Set(others.map(({ address }) => address));
    return violations.filter(({ address }) => !addresses.has(address));
  };
  let unseen = without(
    open.filter(({ address }) => hidden.has(address)),
    found,
  );
  if (unseen.length > 0 && standing.isExact)
    unseen = without(unseen, (await runOn(ledger, [viewAt(next - 1)], check.sql)).rows);
  Object.assign(standing, { open: [...found, ...unseen], isExact: true, hidden: hidden.size });
}

async function checkVersion(
  ledger: Ledger,
  viewAt: ViewAt,
  vault: Vault,
  standing: Standing,
): Promise<ViolationEvent[]> {
  const { check, isExact: exact, open } = standing;
  const view = viewAt(standing.next);
  const outcome = { check: check.name, checkId: check.id, version: view.version, key: vault.id };
  try {
    await findViolations(ledger, viewAt, vault, standing).finally(() => standing.next++);
  } catch (error) {
    if (!cannotRun(error)) throw error;
    standing.isExact = false;
    const note = await vault.put(Buffer.from(error.message));
    return [{ type: 'CheckCouldNotRun', data: { ...outcome, code: error.code, note } }];
  }
  const { started, ended, moved } = compareViolations(open, standing.open, (address) =>
    formerAddress(view, address),
  );
  const listOf = async (items: Found[]): Promise<ViolationList> => ({
    ...{ ...outcome, exact, isNews: (view.time ?? '') >= check.createdAt, count: items.length },
    first: items
      .filter(({ address = '' }) => address.length <= MAX_LOGGED_ADDRESS_LENGTH)
      .slice(0, MAX_LOGGED),
    items: await vault.putJson(items),
  });
  const events: ViolationEvent[] = [];
  for (const [type, items] of [
    ['ViolationsEnded', ended],
    ['ViolationsMoved', moved],
    ['ViolationsStarted', started],
  ] as const)
    if (items.length > 0) events.push({ type, data: await listOf(items) });
  return events;
}

/** The state as it was right after a version was written. */
export function viewOfVersion(reader: StateReader, summary: StateSummary): ViewAt {
  const viewOf = viewMaker(reader);
  return (version) => {
    const time = version > 0 ? authorOf(reader.tables, reader.state, version).time : '';
    return viewOf(summary, { version, time, deleted: false, isForCheck: true });
  };
}

/** Runs the checks on the next versions that they have not seen, oldest first. No events mean that there are none. */
export async function checkVersions(
  reader: StateReader,
  checks: readonly LoadedCheck[],
): Promise<ViolationEvent[]> {
  const summary = await stateSummary(reader);
  const due = checks.map((check) => standingOf(reader, check)).filter(({ next }) => next <= summary.version);
  if (due.length === 0) return [];
  const ledger = await reader.inspect((opened) => opened);
  const vault = await ledger.vaults.forReading(findVersion(reader).document.key);
  const [viewAt, until] = [viewOfVersion(reader, summary), performance.now() + BATCH_MS];
  const [events, upTo] = [[] as ViolationEvent[], {} as Record<string, number>];
  do {
    const standing = due.reduce((first, other) => (other.next < first.next ? other : first));
    if (standing.next > summary.version) break;
    upTo[standing.check.id] = standing.next;
    events.push(...(await checkVersion(ledger, viewAt, vault, standing)));
  } while (performance.now() < until && events.length < BATCH_EVENTS);
  const hidden = Object.fromEntries(due.flatMap((one) => (one.hidden ? [[one.check.id, one.hidden]] : [])));
  return [...events, { type: 'ChecksRan', data: { key: vault.id, upTo, hidden } }];
}
