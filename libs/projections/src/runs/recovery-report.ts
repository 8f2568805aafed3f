import type { CallInDoubt, RecoveryConflict, RecoveryNote, RecoveryReport } from '#api';
import { stringifyJson } from '#core';
import { runStatus, type Principal } from '#domain';
import type { RecoveryOutcome } from '#ledger';
import { idOf, type Conflict, type Folded } from '#recovery';
import { parseAddress, readObject } from '#terraform';
import type { ReadModels } from '../read-models.js';
import { RunView } from './run-view.js';

const NOTES: Readonly<Record<RecoveryNote['kind'], string>> = {
  'provisioner-unfinished':
    'Its provisioner did not finish, so it is tainted and the next apply replaces it.',
  'wait-unfinished': 'It exists, but the wait for it did not finish: check that it is ready.',
  'inputs-unknown':
    'The plan did not know its inputs, so it cannot be restored. The next apply redoes it, with its provisioners.',
};

/** A key may hold anything, and the advice is pasted into a shell. */
function quoted(word: string): string {
  return /^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** What a recovery would do or did, redacted, with what the user should do about the rest. */
export async function reportRecovery(
  models: ReadModels,
  caller: Principal,
  outcome: RecoveryOutcome,
): Promise<RecoveryReport> {
  const { run, unlocks, version, changes, unrecoverable } = outcome;
  const view = await RunView.open(models, caller, run);
  return {
    run: run.id,
    state: run.head.state,
    status: runStatus(run.head, models.ledger.clock()),
    revision: run.revision,
    unlocks,
    version,
    changes,
    inDoubt: outcome.doubts.map((doubt) => doubtView(view, doubt)),
    conflicts: outcome.conflicts.map((conflict) => conflictView(view, conflict)),
    notes: outcome.notes.map((note) => ({ ...note, advice: NOTES[note.kind] })),
    unrecoverable: unrecoverable && `${unrecoverable.message} ${unrecoverable.remedy}`,
  };
}

function importCommand({ events }: RunView, address: string | undefined, id: string | undefined): string {
  const engine = events.find((event) => event.type === 'RunStarted')?.data.engine.name ?? 'terraform';
  return `${engine} import ${address === undefined ? 'ADDRESS' : quoted(address)} ${id === undefined ? 'ID' : quoted(id)}`;
}

function doubtView(view: RunView, { mutation, cause }: Folded['doubts'][number]): CallInDoubt {
  const { operation, address, call, answer, report } = mutation;
  const request = call?.request;
  const sent = call && view.value(call, operation === 'delete' ? request?.prior : request?.planned);
  const id = call ? idOf(view.value(call, answer?.object)) : view.text(report?.idValue);
  const command = importCommand(view, address, id);
  const advice: Partial<Record<string, string>> = {
    create:
      cause === 'unanswered'
        ? `Check whether the object exists. If it does, import it before the next apply: ${command}`
        : `The object exists. Import it before the next apply: ${command}`,
    invoke: 'Check whether the action took effect.',
  };
  return {
    ...{ cause, operation, address, resourceType: call?.resourceType, call: call?.call, sent, id },
    advice:
      advice[operation] ?? 'The state keeps the object as it was. The next plan reads it and finds out.',
  };
}

function conflictView(view: RunView, { address, cause, unmerged }: Conflict): RecoveryConflict {
  const values = unmerged.map(({ instance }) => {
    const entry = Buffer.from(stringifyJson(instance));
    const { attributes, sensitivePaths } = readObject(entry, { formatVersion: 4, address });
    return view.lens.value({ type: parseAddress(address).type, value: attributes, marks: sensitivePaths });
  });
  const advice = {
    'held-elsewhere': 'A later write holds this object at another address, so it is not added again.',
    'both-changed':
      'A later write changed this address too, and is kept. If the run left another object there, it exists outside the state: delete it, or import it under another name.',
  };
  return { address, cause, unmerged: values, advice: advice[cause] };
}
