import {
  compareAddresses,
  deposedKey,
  isTainted,
  objectName,
  parseAddress,
  PlanFile,
  StateDraft,
} from '#terraform';
import { endedWithAllSaved } from '../saved.js';
import { allHaveSameContent, haveSameAttributes } from './compare-objects.js';
import { foldRecording, type Folded, type FoldInput } from './fold.js';
import { mergeOnto, type Conflict } from './merge.js';
import { makePendingMoves } from './moves.js';
import { PlannedRun } from './planned-run.js';

export interface RecoveryInput extends Pick<FoldInput, 'records' | 'tapped'> {
  readonly planFile: Uint8Array;
  /** The version that the run applied to. Absent when there was none. */
  readonly stored?: Buffer;
  /** The last version that the run wrote, if it wrote any. */
  readonly saved?: Buffer;
  /** The current version, when it is a later one than both. */
  readonly later?: Buffer;
  /** How many records an earlier recovery has already merged. */
  readonly since: number;
  /** How many records an earlier recovery has reported on. One that was cut short merged more than that. */
  readonly reported: number;
}

export interface RecoveredChange {
  readonly address: string;
  readonly deposed?: string;
  readonly change: 'added' | 'updated' | 'removed';
  readonly tainted: boolean;
  readonly movedFrom?: string;
}

export interface Recovery extends Pick<Folded, 'doubts' | 'notes'> {
  /** The next version, still with the serial of the one before. Absent when that already holds every result. */
  readonly state?: StateDraft;
  readonly changes: RecoveredChange[];
  readonly conflicts: Conflict[];
}

export function recoverState(input: RecoveryInput): Recovery {
  const plan = new PlannedRun(PlanFile.open(input.planFile));
  const { records, tapped, since, reported } = input;
  const stored = input.stored && !isOlderFormat(input.stored) ? StateDraft.parse(input.stored) : undefined;
  const saved = input.saved && {
    ...{ state: StateDraft.parse(input.saved), stored },
    isFinal: endedWithAllSaved(records, tapped),
  };
  // The plan holds a state of an older format as the engine upgraded it.
  const base = saved?.state ?? stored ?? (input.stored && plan.prior);
  const folded = foldRecording({ plan, saved, records, tapped });
  const earlier =
    since > 0 ? foldRecording({ plan, saved, records: records.slice(0, since), tapped }) : undefined;

  const current = input.later ? StateDraft.parse(input.later) : base;
  // The plan's prior state already has the outputs that the apply was going to write.
  const { state, conflicts } =
    input.later && current
      ? mergeOnto({ plan, folded, earlier, base, current, since, reported })
      : { state: folded.state.copy(base?.top ?? { outputs: {}, check_results: null }), conflicts: [] };

  // An object in doubt cannot be imported while one that the refresh found gone holds its address.
  const vacated = folded.doubts.flatMap(({ mutation: { address } }) =>
    address !== undefined && state.at(address).length === 0 ? [address] : [],
  );
  // Importing one would also stand in the way of the plan's moves.
  const doubts = folded.doubts.filter(({ mutation }) => mutation.lastRecord >= reported);
  const awaitsImport = doubts.some(({ mutation }) => mutation.operation === 'create');
  if (awaitsImport) makePendingMoves(state, plan);
  const moved = awaitsImport ? plan.moves.map(({ to }) => to) : [];
  const hasResults = [...folded.touched.keys(), ...vacated, ...moved]
    .flatMap((address) => [address, plan.change(address)?.movedFrom ?? address])
    .some((address) => !allHaveSameContent(state.at(address), current?.at(address) ?? []));
  return {
    state: hasResults ? state : undefined,
    changes: hasResults ? changesBetween(current, state, plan) : [],
    conflicts,
    doubts,
    notes: folded.notes.filter(({ address }) => (folded.touched.get(address) ?? 0) >= reported),
  };
}

function isOlderFormat(state: Buffer): boolean {
  return /^\s*\{\s*"version":\s*[1-3]\b/.test(state.toString('utf8', 0, 64));
}

function changesBetween(
  before: StateDraft | undefined,
  after: StateDraft,
  plan: PlannedRun,
): RecoveredChange[] {
  const changes = new Map<string, RecoveredChange>();
  const note = (change: RecoveredChange): unknown => changes.set(objectName(change), change);
  for (const address of before?.addresses() ?? []) {
    for (const deposed of (before?.at(address) ?? []).map(deposedKey)) {
      if (!after.find(address, deposed)) note({ address, deposed, change: 'removed', tainted: false });
    }
  }
  for (const address of after.addresses()) {
    for (const object of after.at(address)) {
      const [deposed, tainted] = [deposedKey(object), isTainted(object)];
      const old = before?.find(address, deposed);
      const origin = plan.change(address, deposed)?.movedFrom;
      const movedFrom =
        !old && origin && changes.delete(objectName({ address: origin, deposed })) ? origin : undefined;
      if (!old) note({ address, deposed, change: 'added', tainted, movedFrom });
      else if (isTainted(old) !== tainted || !haveSameAttributes(old, object)) {
        note({ address, deposed, change: 'updated', tainted });
      }
    }
  }
  return [...changes.values()]
    .map((change) => ({ change, address: parseAddress(change.address) }))
    .sort((a, b) => compareAddresses(a.address, b.address))
    .map(({ change }) => change);
}
