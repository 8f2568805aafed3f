import { isDeepStrictEqual } from 'node:util';
import {
  recordingOperations,
  recoveryOperations,
  type BatchReceipt,
  type RecoverRun,
  type RunSession,
} from '#contract';
import type { ArtifactKind } from '#recording';
import { storeArtifact } from '../../../libs/features/runs/artifacts.js';
import { CANARY, showsNoSecret } from '../model/disclosure.js';
import type { Model } from '../model/model.js';
import type { RunModel } from '../model/run-model.js';
import { parseState, type Things } from '../model/state-file.js';
import { wasLocked, type Command, type Envelope } from './command.js';

const CONTEXT = {
  engine: { name: 'terraform', version: '1.15.5' },
  providers: [],
  tapped: true,
  args: [`-var=region=${CANARY}argument`],
} as const;

export function start(on: Envelope, model: Model): Command<RunSession> {
  const runsHere = () => [...model.runs.values()].filter(({ state }) => state === on.state);
  const blockers = runsHere().flatMap((run) =>
    run.isOver ? run.unsettledObjects().map((id) => ({ run, id })) : [],
  );
  return {
    ...on,
    name: 'start',
    perform: ({ ask }, caller) =>
      ask(recordingOperations.startRun, caller, { state: on.state.name, command: 'apply', context: CONTEXT }),
    promises: ({ id }) =>
      model.runs.has(id) && !blockers.some(({ run, id }) => run.unsettledObjects().includes(id)),
    refusals: { unrecovered_run: () => runsHere().some(({ sent }) => sent.some(({ call }) => call)) },
  };
}

export function upload(on: Envelope, kind: ArtifactKind, bytes: Buffer): Command<void> {
  const run = on.sender.run!.model;
  return {
    ...on,
    name: 'upload',
    perform: ({ ledger }, caller) => storeArtifact(ledger, caller, run.id, kind, bytes),
    promises: (_, { fenced }) => !fenced,
    refusals: { apply_started: () => run.stored > 0 },
  };
}

/** The records from `first` on. With none it is a heartbeat. */
export function record(on: Envelope, first: number): Command<BatchReceipt> {
  const run = on.sender.run!.model;
  const end = run.sent.length;
  const batch = Buffer.from(JSON.stringify({ first, records: run.sent.slice(first) }));
  return {
    ...on,
    name: first === end ? 'heartbeat' : 'record',
    isDeposit: true,
    perform: ({ ask }, caller) => ask(recordingOperations.appendRecords, caller, { id: run.id, file: batch }),
    // A receipt that is not fenced lets the client send its call, which a recovery must then know of.
    promises: ({ nextRecord, fenced }, attempt) =>
      nextRecord >= end &&
      run.stored >= nextRecord &&
      (fenced || (!attempt.fenced && end <= (run.sealedAt ?? end))),
  };
}

/** The runs here only create, so a recovery may only add what the run made. */
function addsOnlyResults(run: RunModel, before: Things | undefined, after: Things): boolean {
  const made = run.sent.slice(0, run.stored).map(({ object }) => object?.value);
  const isResult = (name: string) => made.some((value) => isDeepStrictEqual(value, after[name]!.attributes));
  if (!before) return true;
  return (
    Object.keys(before).every((name) => isDeepStrictEqual(before[name], after[name])) &&
    Object.keys(after).every((name) => name in before || isResult(name))
  );
}

export function recover(on: Envelope, run: RunModel, request: RecoverRun): Command<unknown> {
  const { state } = on;
  return {
    ...on,
    name: request.dismiss ? 'dismiss' : 'recover',
    perform: ({ ask }, caller) => ask(recoveryOperations.recover, caller, { ...request, id: run.id }),
    permits({ type, runId, bytes }, { lock, current }) {
      if (runId !== run.id || run.sealedAt === undefined || (lock && lock.runId !== run.id)) return false;
      if (type !== 'StateRecovered') return type === 'LockForced';
      const { serial, things } = parseState(bytes)!;
      return (
        !request.dismiss &&
        serial > state.highestSerial &&
        addsOnlyResults(run, current?.file?.things, things)
      );
    },
    promises: (report, { sometime }) =>
      run.isOver && showsNoSecret(report) && sometime(({ lock }) => lock?.runId !== run.id),
    refusals: {
      run_alive: () => !request.force,
      state_locked: wasLocked,
      unrecoverable_state: () => state.versions.some(({ file }) => !file),
    },
  };
}
