import { mapPage, pageOfList, type Paging } from '#bus';
import type { CallStatus, Page, RunStep, StepObject } from '#contract';
import { LedgerError, stringifyJson } from '#core';
import { foldRecording, mutationsIn, PlannedRun, type Mutation, type RunRecord } from '#recording';
import type { Reader, Shown } from '#redaction';
import {
  canonicalJson,
  compareAddresses,
  parseAddress,
  PlanFile,
  readObject,
  type StateDraft,
} from '#terraform';
import { callsOf, callView, isNotable, statusOf, type RecordedCall } from './calls.js';
import { PlanMarks } from './recorded-values.js';
import { RunView } from './run-view.js';

interface Step extends Omit<RunStep, 'call'> {
  readonly call?: RecordedCall;
  /** The number of the record that ends it; past the last if none does. */
  readonly end: number;
}

function unseenStatus({ outcome }: Mutation, isLive: boolean): CallStatus {
  if (outcome !== 'pending') return outcome;
  return isLive ? 'running' : 'in-doubt';
}

function stepsOf({ records, plan, run: { head } }: RunView, isLive: boolean): Step[] {
  const mutations = mutationsIn(records, plan, head.job.tapped);
  // A create ends with the engine's report, which comes after its provisioners.
  const ends = new Map(mutations.map(({ call, lastRecord }) => [call?.call, lastRecord]));
  const errored = new Set(
    mutations.filter(({ report }) => report?.event === 'apply_errored').map(({ call }) => call?.call),
  );
  const called = callsOf(records, true)
    .filter((call) => isNotable(call) || (call.phase === 'apply' && call.start.operation === 'read-data'))
    .map((call) => {
      const { operation, address } = call.start;
      const end = ends.get(call.start.call) ?? call.cursor - 1;
      const own = statusOf(call, isLive);
      const status = own === 'succeeded' && errored.has(call.start.call) ? 'failed' : own;
      return { operation, address, status, call, end };
    });
  const unseen = mutations
    .filter(({ call }) => !call)
    .map((mutation) => {
      const { operation, address, lastRecord: end } = mutation;
      return { operation, address, status: unseenStatus(mutation, isLive), end };
    });
  const isOpen = (status: CallStatus): boolean => ['running', 'waiting', 'in-doubt'].includes(status);
  return [...called, ...unseen]
    .map((step) => (isOpen(step.status) ? { ...step, end: step.end + records.length } : step))
    .sort((a, b) => a.end - b.end)
    .map((step, index) => ({ ...step, step: index + 1 }));
}

export async function listSteps(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<Shown<RunStep>>> {
  const view = await RunView.open(reader, query.id);
  return mapPage(
    pageOfList(stepsOf(view, view.isLive), query),
    ({ step, operation, address, status, call }) => ({
      ...{ step, operation, address, status },
      call: call && callView(view, call),
    }),
  );
}

/** Calls overlap, so those of later steps are left out even where they had been answered by then. */
function recordsUpTo(records: readonly RunRecord[], steps: readonly Step[], count: number): RunRecord[] {
  const later = new Set(steps.slice(count).map(({ call }) => call?.start.call));
  return records
    .slice(0, (steps[count - 1]?.end ?? -1) + 1)
    .filter((record) => !('call' in record && later.has(record.call)));
}

async function plannedRun(view: RunView): Promise<PlannedRun> {
  const { id, head } = view.run;
  const file = head.artifacts['plan-file'];
  if (file && view.knowsValues)
    return new PlannedRun(PlanFile.open(await view.reader.inspect(({ vaults }) => vaults.get(file))));
  throw new LedgerError(
    'conflict',
    'no_step_state',
    `Run ${id} has no complete, unencrypted plan, so the state at its steps is not known.`,
  );
}

export async function listStepObjects(
  reader: Reader,
  query: Paging & { readonly id: string; readonly step: number },
): Promise<Page<Shown<StepObject>>> {
  const view = await RunView.open(reader, query.id);
  const { step } = query;
  const steps = stepsOf(view, false);
  if (step > steps.length)
    throw new LedgerError('not-found', 'unknown_step', `The last step of the run is ${steps.length}.`);
  const plan = await plannedRun(view);
  const stateAfter = (count: number): StateDraft =>
    foldRecording({
      plan,
      tapped: view.run.head.job.tapped,
      records: recordsUpTo(view.records, steps, count),
    }).state;
  const [before, after] = [stateAfter(Math.max(step - 1, 0)), stateAfter(step)];

  const objects = after
    .addresses()
    .map((address) => ({ address, parsed: parseAddress(address) }))
    .sort((a, b) => compareAddresses(a.parsed, b.parsed))
    .flatMap((place) => after.at(place.address).map(({ instance }) => ({ ...place, instance })));
  return mapPage(pageOfList(objects, query), ({ address, parsed: { type }, instance }) => {
    const deposed = typeof instance.deposed === 'string' ? instance.deposed : undefined;
    const stored = readObject(Buffer.from(stringifyJson(instance)), { formatVersion: 4, address });
    const marks = [...stored.sensitivePaths, ...PlanMarks.of(view.plan).on({ address })];
    return {
      ...{ address, deposed, tainted: instance.status === 'tainted' },
      changed: canonicalJson(before.find(address, deposed)?.instance) !== canonicalJson(instance),
      attributes: view.redactor.value({ type, value: stored.attributes, marks }),
    };
  });
}
