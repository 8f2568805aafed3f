import { OUTSIDE_WRITER, type CopyOutcome } from '#contract';
import type { Origin, Principal } from '#core';
import { doubtEventsOfWrite, settle, settleIfSaved } from '#features/recovery';
import { flagsOfCopy } from '#features/review';
import { runsOf, withOrphansOfRun } from '#features/runs';
import {
  APPLY_OPERATION,
  currentVersion,
  draftVersion,
  makesVersion,
  scanBeside,
  stateAggregate,
  stateStream,
  versionEvents,
  type CopyFacts,
  type Draft,
  type MirrorHead,
  type StateDecision,
  type StateEvent,
  type StateHead,
  type VersionFacts,
} from '#features/states';
import { hashed, type Ledger } from '#store';
import { isEncrypted, type ScannedState } from '#terraform';
import { requireMirrorOf, requireSameServer } from './domain/binding.js';
import { isNewer, requireListedAfter } from './domain/order.js';
import { hasSameObjects, isSameVersion } from './same-content.js';
import { runThatWrote } from './writer-of-copy.js';

/** A state that is looked at all day says so this often, since each time adds to the log. */
const CONFIRMATION_INTERVAL_MS = 10 * 60_000;

const OUTSIDE = { actor: OUTSIDE_WRITER };

export interface Copy {
  readonly state: string;
  readonly location: string;
  /** Empty when the backend holds no state. */
  readonly file: Buffer;
  readonly after: number;
  readonly facts: CopyFacts;
  readonly follows?: string;
  readonly applied?: string;
  readonly succeeded?: boolean;
  /** It must become the newest version in this very form, encrypted or not. */
  readonly stored?: boolean;
  readonly lock?: { readonly who?: string; readonly operation?: string };
}

/** The versions that have a lineage and a serial, newest first, among all that are committed. */
export type SerialLookup = (
  lineage: string | undefined,
  serial: string | undefined,
) => Promise<VersionFacts[]>;

interface Decided extends Pick<CopyOutcome, 'outcome' | 'writer' | 'lineageChange'> {
  readonly events: StateEvent[];
  readonly version?: number;
  /** Where that is not the caller. */
  readonly author?: Pick<Origin, 'actor' | 'runId'>;
}

export function isDueForConfirmation({ checkedAt }: MirrorHead, now: Date): boolean {
  return checkedAt === undefined || now.getTime() - Date.parse(checkedAt) >= CONFIRMATION_INTERVAL_MS;
}

function matched(
  { ledger }: StateDecision,
  mirror: MirrorHead,
  copy: Copy,
  version: number | undefined,
): Decided {
  const { facts, lock } = copy;
  const outcome = version === undefined ? 'older' : 'known';
  const namesServer = facts.server !== undefined && mirror.server === undefined;
  const isNews =
    facts.listed ?? (facts.current && (namesServer || isDueForConfirmation(mirror, ledger.clock())));
  return {
    outcome,
    version,
    events: isNews ? [{ type: 'CopyMatched', data: { copy: facts, version, ...lock } }] : [],
  };
}

/** Only a copy of the newest version shows that the ledger is up to date. */
const overtaken = (copy: Copy): Copy => ({ ...copy, facts: { ...copy.facts, current: undefined } });

/** The staged events, for the version that the engine really stored: its serial and bytes are its own. */
function landed(staged: readonly StateEvent[], { content }: Draft, copy: CopyFacts): StateEvent[] {
  return staged.map((event) =>
    makesVersion(event)
      ? ({
          ...event,
          data: { ...event.data, written: { ...content, version: event.data.written.version }, copy },
        } as StateEvent)
      : event,
  );
}

async function added(
  decision: StateDecision,
  mirror: MirrorHead,
  copy: Copy,
  found: ScannedState,
): Promise<Decided> {
  const { ledger, name, head } = decision;
  const draft = await draftVersion(ledger, name, head, await hashed(found.bytes), found);
  const [from, to] = [currentVersion(head)?.lineage, found.lineage];
  const base = {
    outcome: 'added',
    lineageChange: from && to && from !== to ? { from, to } : undefined,
  } as const;
  for (const staged of mirror.staged?.toReversed() ?? []) {
    if (!(await hasSameObjects(ledger, staged.document, found))) continue;
    const events = landed(await ledger.vaults.getJson<StateEvent[]>(staged.events), draft, copy.facts);
    return { ...base, writer: 'edit', events, author: { actor: staged.actor, runId: staged.runId } };
  }

  const run = await runThatWrote(ledger, mirror, found, copy);
  const author = run ? { actor: run.head.job.actor, runId: run.id } : OUTSIDE;
  const byAuthor = { ...decision, caller: author };
  const data = { ...copy.lock, copy: copy.facts };
  const version = versionEvents(head, await withOrphansOfRun(byAuthor, draft), (written) =>
    run
      ? { type: 'StateWritten', data: { ...data, written, intent: 'normal', operation: APPLY_OPERATION } }
      : { type: 'StateCopied', data: { ...data, written } },
  );
  const doubts = await doubtEventsOfWrite(byAuthor, draft, copy.lock?.operation);
  const events = [...version, ...doubts, ...(await flagsOfCopy(decision, copy.facts, run))];
  return { ...base, writer: run ? 'run' : 'outside', events, author };
}

function decideAbsence(decision: StateDecision, mirror: MirrorHead, copy: Copy): Decided {
  const { head } = decision;
  const current = currentVersion(head);
  if (!current) return { ...matched(decision, mirror, copy, head.latest?.version ?? 0), outcome: 'deleted' };
  if (!isNewer(head, { copy: copy.facts, after: copy.after }))
    return matched(decision, mirror, overtaken(copy), undefined);
  return {
    outcome: 'deleted',
    author: OUTSIDE,
    events: [{ type: 'StateDeleted', data: { version: current.version, copy: copy.facts } }],
  };
}

async function decideCopy(decision: StateDecision, copy: Copy, withSerial: SerialLookup): Promise<Decided> {
  const { ledger, name, head } = decision;
  const mirror = requireMirrorOf(name, head, copy.location);
  const { facts, after, file } = copy;
  if (facts.listed) requireListedAfter(name, mirror, copy.follows);
  const found = file.length > 0 ? await scanBeside(ledger, head, file) : undefined;
  requireSameServer(name, head, facts.server, found?.lineage);
  if (!found) return decideAbsence(decision, mirror, copy);

  const current = currentVersion(head);
  const isInOtherForm = copy.stored && isEncrypted(found) !== (current?.opaque === 'encrypted');
  if (current && !isInOtherForm && (await isSameVersion(ledger, current, found)))
    return matched(decision, mirror, copy, current.version);
  if (isNewer(head, { copy: facts, after, content: found })) return added(decision, mirror, copy, found);
  for (const older of await withSerial(found.lineage, found.serial)) {
    if (await isSameVersion(ledger, older, found))
      return matched(decision, mirror, overtaken(copy), older.version);
  }
  return matched(decision, mirror, overtaken(copy), undefined);
}

/** A copy may be the last thing that a run waited for: its recovery, or a look at the backend that its runner could not take. */
async function settleApplies(
  ledger: Ledger,
  { mirror }: StateHead,
  { author, events }: Decided,
): Promise<void> {
  const recovered = events.find((event) => event.type === 'StateRecovered');
  for (const id of mirror?.applies ?? []) {
    const run = await runsOf(ledger).find(id);
    if (!run) continue;
    if (id === author?.runId && recovered && recovered.data.records >= run.head.mutatedAt)
      await settle(ledger, run, author.actor, 'recovered');
    else if (run.head.ending) await settleIfSaved(ledger, run, run.head.job.actor);
  }
}

/** Takes in what another backend holds or held. Its events name whoever is found to have written it. */
export async function addCopy(
  ledger: Ledger,
  caller: Principal,
  copy: Copy,
  withSerial: SerialLookup,
): Promise<CopyOutcome> {
  const { state: name } = copy;
  const sender = { actor: caller.actor };
  let decided: Decided = { outcome: 'older', events: [] };
  const { head } = await ledger.journal.commit(
    stateStream(name),
    stateAggregate,
    () => ({ ...sender, ...decided.author, state: name }),
    async (head: StateHead) =>
      (decided = await decideCopy({ ledger, name, head, caller: sender }, copy, withSerial)).events,
  );
  const { outcome, version = head.latest?.version ?? 0, writer, lineageChange } = decided;
  if (copy.facts.current || decided.author?.runId) await settleApplies(ledger, head, decided);
  return { outcome, version, writer, lineageChange };
}
