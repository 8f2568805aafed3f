import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type {
  CallInDoubt,
  KeptRecovery,
  Page,
  RecoveryConflict,
  RecoveryNote,
  RecoveryReport,
} from '#contract';
import { stringifyJson } from '#core';
import { findRecordedRun, runStatus, RunView } from '#features/runs';
import type { Mutation } from '#recording';
import type { Reader, Shown } from '#redaction';
import { fromJson } from '#store';
import { parseAddress, readObject } from '#terraform';
import type { Findings } from './domain/findings.js';
import { identifyingValues, importCommand, shownCall } from './doubts/shown-call.js';
import { findingsOf, mutationsByCall, readFindings } from './findings.js';
import type { RecoveryOutcome } from './preview-recovery.js';
import { db } from './tables.js';

const NOTES: Readonly<Record<RecoveryNote['kind'], string>> = {
  'provisioner-unfinished':
    'Its provisioner did not finish, so it is tainted and the next apply replaces it.',
  'wait-unfinished': 'It exists, but the wait for it did not finish: check that it is ready.',
  'inputs-unknown':
    'The plan did not know its inputs, so it cannot be restored. The next apply redoes it, with its provisioners.',
};

/** What a recovery would do or did, redacted, with what the user should do about the rest. */
export async function reportRecovery(
  reader: Reader,
  outcome: RecoveryOutcome,
): Promise<Shown<RecoveryReport>> {
  const { run } = outcome;
  const view = await RunView.open(reader, run);
  return { ...reportOf(view, runStatus(run.head, reader.now), findingsOf(outcome)), staged: outcome.staged };
}

/** Redacted now, so a report hides what has become known as a secret since. */
export async function listRecoveries(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<Shown<KeptRecovery>>> {
  const run = await findRecordedRun(reader, query.id);
  const rows = reader.tables.all(
    db
      .selectFrom('recoveries')
      .selectAll()
      .where('run', '=', run.id)
      .where('position', '>', cursorNumber(query))
      .orderBy('position')
      .limit(query.limit + 1),
  );
  return mapPageInTurn(
    pageOf(rows, query, ({ position }) => position),
    async ({ event }) => {
      const { time, actor, data } = fromJson(event);
      const findings = await reader.inspect((ledger) => readFindings(ledger, data.findings));
      const view = await RunView.open(reader, run);
      return {
        ...reportOf(view, data.how, findings),
        time,
        actor,
        reason: await view.reader.note(data.note),
      };
    },
  );
}

function reportOf(
  view: RunView,
  status: RecoveryReport['status'],
  findings: Findings,
): Shown<RecoveryReport> {
  const { run } = view;
  const { revision, unlocks, version, changes, unrecoverable } = findings;
  const calls = mutationsByCall(view.records.slice(0, findings.records));
  return {
    ...{ run: run.id, state: run.state, status, revision, unlocks, version, changes },
    inDoubt: findings.doubts.map((doubt) => doubtView(view, doubt, calls.get(doubt.call))),
    conflicts: findings.conflicts.map((conflict) => conflictView(view, conflict)),
    notes: findings.notes.map((note) => ({ ...note, advice: NOTES[note.kind] })),
    unrecoverable,
    raisedDoubts: findings.raised?.map(({ id }) => id),
  };
}

function doubtView(
  view: RunView,
  { cause, operation, address, call, reportedId }: Findings['doubts'][number],
  mutation: Mutation | undefined,
): Shown<CallInDoubt> {
  const { sent, id, identifying } = shownCall(view, mutation, reportedId);
  const command = importCommand(view, address, id);
  const advice: Partial<Record<string, string>> = {
    create:
      cause === 'unanswered'
        ? `Check whether the object exists. If it does, import it before the next apply: ${command}`
        : `The object exists. Import it before the next apply: ${command}`,
    invoke: 'Check whether the action took effect.',
  };
  return {
    ...{ cause, operation, address, resourceType: mutation?.call?.resourceType, call, sent, id, identifying },
    importCommand: operation === 'create' ? command : undefined,
    advice:
      advice[operation] ?? 'The state keeps the object as it was. The next plan reads it and finds out.',
  };
}

function conflictView(
  view: RunView,
  { address, cause, unsure, instances }: Findings['conflicts'][number],
): Shown<RecoveryConflict> {
  const values = instances.map((instance) => {
    const entry = Buffer.from(stringifyJson(instance));
    const { attributes, sensitivePaths } = readObject(entry, { formatVersion: 4, address });
    return view.redactor.value({
      type: parseAddress(address).type,
      value: attributes,
      marks: sensitivePaths,
    });
  });
  const advice = {
    'held-elsewhere': unsure
      ? 'A later write holds an object with this id and other values at another address. It may be another object, so this one is kept as a doubt.'
      : 'A later write holds this object at another address, so it is not added again.',
    'both-changed':
      'A later write changed this address too, and is kept. If the run left another object there, it exists outside the state: delete it, or import it under another name.',
  };
  return {
    address,
    cause,
    unmerged: values,
    identifying: values.map(identifyingValues),
    advice: advice[cause],
  };
}
