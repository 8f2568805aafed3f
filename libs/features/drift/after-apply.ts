import type { JsonValue } from '#core';
import { runsOf, subjectOfValue, type LoadedRun, type RecordedPlan } from '#features/runs';
import { versionsOfRun, type Derivation } from '#features/states';
import { mutationsIn, type RecordedValue, type RunRecord } from '#recording';
import { breathing } from '#store';
import type { FieldPath, Plan } from '#terraform';
import { DriftChanges, type DriftEvents } from './changes.js';
import type { Tracked } from './domain/observe.js';
import { lastCheckedAt, storedObjects } from './findings.js';
import { PlannedObjects } from './planned-objects.js';
import { unreadApplies } from './unread-applies.js';

interface Answer {
  readonly connection?: number;
  readonly object: RecordedValue;
}

/** What the successful `read-back` calls among some records gave, by address. */
function readsIn(records: readonly RunRecord[]): Map<string, Answer> {
  const calls = new Map(
    records.flatMap((record) =>
      record.type === 'CallStarted' && record.operation === 'read-back' ? [[record.call, record]] : [],
    ),
  );
  const reads = new Map<string, Answer>();
  for (const record of records) {
    if (record.type !== 'CallSucceeded' || !record.object) continue;
    const { address, connection } = calls.get(record.call) ?? {};
    if (address !== undefined) reads.set(address, { connection, object: record.object });
  }
  return reads;
}

const valueOf = (object: RecordedValue): JsonValue => subjectOfValue('', object, []).value;
const marksOf = (object: RecordedValue): readonly FieldPath[] => subjectOfValue('', object, []).marks;

interface Apply {
  readonly plan: Plan;
  readonly recorded: RecordedPlan;
  readonly plannedAt: string;
  readonly objects: PlannedObjects;
  readonly records: readonly RunRecord[];
  readonly before: ReadonlyMap<string, Answer>;
  readonly after: ReadonlyMap<string, Answer>;
}

async function applyOf(derivation: Derivation, run: LoadedRun): Promise<Apply | undefined> {
  const runs = runsOf(derivation.ledger);
  const { events, records } = await runs.history(run);
  const { data: recorded, time: plannedAt = '' } =
    events.findLast((event) => event.type === 'PlanRecorded') ?? {};
  if (!recorded?.json) return undefined;
  const plan = await runs.plan(recorded.json);
  const end = records.findIndex((record) => record.type === 'RunFinished' && record.readsBack);
  const [before, after] = end === -1 ? [records, []] : [records.slice(0, end), records.slice(end)];
  return {
    plan,
    recorded,
    plannedAt,
    objects: new PlannedObjects(plan, records),
    records,
    before: readsIn(before),
    after: readsIn(after),
  };
}

const asOf = (derivation: Derivation, version: number): Derivation => ({
  ...derivation,
  facts: { ...derivation.facts, version },
});

/** What differs just before an apply is drift, like what its plan saw. */
export async function afterReadsBefore(
  given: Derivation,
  run: LoadedRun,
  connection: number | undefined,
): Promise<DriftEvents> {
  const apply = await applyOf(given, run);
  if (!apply) return [];
  const { objects, recorded } = apply;
  const derivation = asOf(given, recorded.version);
  const changes = await DriftChanges.open(derivation);
  const looked: string[] = [];
  for (const [planned, read] of apply.before) {
    const look = read.connection === connection && objects.look(planned);
    if (!look || objects.changes.get(planned)?.importing) continue;
    const address = objects.storedAddress(planned);
    changes.see({
      ...look,
      address,
      real: valueOf(read.object),
      afterMarks: [...look.afterMarks, ...marksOf(read.object)],
    });
    looked.push(address);
  }
  const check = { ...derivation.facts, normal: false, looked: await derivation.vault.putJson(looked) };
  return [
    ...(await changes.events(await unreadApplies(derivation, changes.observed))),
    { type: 'DriftChecked', data: check },
  ];
}

/** The real object just before the apply, as the latest look at it saw it. Undefined when nothing had looked. */
function startingPoint(
  { tables, source }: Derivation,
  apply: Apply,
  address: string,
  { finding }: Tracked = {},
): JsonValue | undefined {
  const { objects, recorded, plannedAt } = apply;
  const read = apply.before.get(address)?.object;
  if (read) return valueOf(read);
  // While the plan waited, a check may have found what its refresh did not.
  const isOvertaken = (lastCheckedAt(tables, source.state, objects.storedAddress(address)) ?? '') > plannedAt;
  if (isOvertaken && finding && !finding.planned) return finding.after;
  const wasRefreshed =
    objects.drift.has(address) ||
    ((objects.unread ? !objects.unread.has(address) : recorded.refreshed) &&
      (objects.changes.has(address) || !recorded.targeting));
  return wasRefreshed ? objects.look(address)?.real : undefined;
}

/** Judges each object by its own call and its read-back, and credits the run with what changed while it ran. */
export async function afterApply(
  derivation: Derivation,
  run: LoadedRun,
  wasReadBack: boolean,
): Promise<DriftEvents> {
  const { tables, ledger, vault, source, facts } = derivation;
  const apply = await applyOf(derivation, run);
  // After another's write, what was read may be that one's doing.
  if (!apply || ![apply.recorded.version, ...versionsOfRun(tables, run.id)].includes(facts.version))
    return [];
  const { plan, recorded, objects, records } = apply;
  const succeeded = run.head.ending?.outcome === 'succeeded';
  const done = new Map(
    mutationsIn(records, plan, run.head.job.tapped)
      .filter(
        ({ operation, outcome }) =>
          outcome === 'succeeded' && (operation === 'create' || operation === 'update'),
      )
      .map((mutation) => [mutation.address ?? '', mutation]),
  );
  const changes = await DriftChanges.open(derivation);
  const storedNow = await storedObjects(tables, ledger, source.state, facts.version);
  const breathe = breathing();
  const looked: string[] = [];
  for (const address of new Set([...done.keys(), ...apply.after.keys(), ...changes.tracked.keys()])) {
    await breathe();
    const [stored, change, mutation] = [storedNow(address), objects.changes.get(address), done.get(address)];
    const readBack =
      wasReadBack && apply.after.get(address)?.object.value ? apply.after.get(address)?.object : undefined;
    const isNew = mutation?.operation === 'create';
    const planLook = isNew ? undefined : objects.look(address);
    const type = (planLook ?? change)?.type;
    if (stored === undefined || type === undefined) continue;

    const from = isNew ? null : startingPoint(derivation, apply, address, changes.tracked.get(address));
    if (from === undefined) continue;
    const isUntouched = succeeded && !mutation && (change?.action ?? 'no-op') === 'no-op';
    const configured =
      recorded.mode === 'normal' && (mutation || isUntouched) ? objects.configured(address) : undefined;
    // Where nothing was read or changed, only the configuration can have ended a finding.
    const isTakenAsFound = configured !== undefined && changes.tracked.get(address)?.finding !== undefined;
    const real = readBack ? valueOf(readBack) : mutation ? stored : isTakenAsFound ? from : null;
    if (real === null) continue;

    const marks = [
      ...(planLook?.afterMarks ?? []),
      ...(change?.afterSensitive ?? []),
      ...(readBack ? marksOf(readBack) : []),
    ];
    changes.see({
      ...{ address, type, real, configured, ...objects.hints(address, type, planLook?.stored ?? stored) },
      stored: planLook?.stored ?? stored,
      beforeMarks: [...(planLook?.beforeMarks ?? []), ...marks],
      afterMarks: marks,
      applied: {
        from,
        stored,
        version: facts.version,
        readBackOf: readBack && mutation ? change : undefined,
      },
    });
    if (readBack) looked.push(address);
  }
  const isWhole = succeeded && recorded.mode !== 'refresh-only' && !recorded.targeting;
  if (isWhole) objects.endAbandoned(changes, (address) => storedNow(address) !== undefined);

  const events = await changes.events();
  if (!wasReadBack) return events;
  return [
    ...events,
    {
      type: 'DriftChecked',
      data: { ...facts, normal: false, looked: await vault.putJson(looked) },
    },
  ];
}
