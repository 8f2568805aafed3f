import type { SeenObject } from '#contract';
import type { PartialRefresh } from '#recording';
import type { Plan } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import type { Pass } from '../plan-pass.js';

export type Seen = ReadonlyMap<string, SeenObject>;

export interface PartialPass extends Pass {
  /** The plan's addresses of the objects whose reads the tap skipped. */
  readonly unread?: ReadonlySet<string> | undefined;
  readonly seen?: Seen | undefined;
  readonly editedSince?: string | undefined;
}

/** By the addresses in the stored state. */
export async function lastSeen({ recording, settings }: Job): Promise<Seen> {
  const objects = await recording.asRun(({ drift }) => drift.seen(settings.ledger.state).all());
  return new Map(objects.map((object) => [object.address, object]));
}

function managedIn({ prior }: Plan): string[] {
  return prior.filter(({ mode, deposed }) => mode === 'managed' && !deposed).map(({ address }) => address);
}

/** The engine refreshes an object only if it would update or replace it, or has upgraded it, which a plan does not say. */
function unreadByEngine(plan: Plan): string[] {
  const changed = plan.changes.filter(
    ({ action, deposed }) => !deposed && ['update', 'replace'].includes(action),
  );
  const read = new Set([...changed, ...plan.drift].map(({ address }) => address));
  return managedIn(plan).filter((address) => !read.has(address));
}

/** Without a change of its own, an object lay outside the plan's targets, and the engine did not even ask for it. */
function unreadByTap(plan: Plan, skipped: ReadonlySet<string> = new Set()): string[] {
  const covered = new Set([...plan.changes, ...plan.drift].map(({ address }) => address));
  return skipped.size === 0
    ? []
    : managedIn(plan).filter((address) => skipped.has(address) || !covered.has(address));
}

/** Records which objects a plan did not read. Undefined when it left out none that a refresh would have read. */
export async function notePartialRefresh(
  job: Job,
  args: EngineArguments,
  plan: Plan,
  pass: PartialPass,
): Promise<PartialRefresh | undefined> {
  const isMinimal = args.isOn('minimal-refresh');
  const addresses = (isMinimal ? unreadByEngine(plan) : unreadByTap(plan, pass.unread)).sort();
  if (addresses.length === 0) return undefined;
  job.recording.note({ type: 'ReadsSkipped', addresses });

  const seen = pass.seen ?? (await lastSeen(job).catch(() => undefined));
  const storedAt = new Map(plan.changes.map(({ address, movedFrom }) => [address, movedFrom]));
  const times = addresses
    .flatMap((address) => seen?.get(storedAt.get(address) ?? address)?.lastSeen ?? [])
    .sort();
  return {
    by: isMinimal ? 'minimal-refresh' : 'quick',
    editedSince: pass.editedSince,
    objects: managedIn(plan).length,
    unread: addresses.length,
    neverSeen: addresses.length - times.length,
    oldestSeen: times[0],
    newestSeen: times.at(-1),
  };
}
