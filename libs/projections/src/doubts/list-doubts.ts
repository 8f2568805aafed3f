import type { Doubt, DoubtPage } from '#contract';
import type { OpenDoubt } from '#domain';
import { factsOf, isEncrypted, mutationsByCall, openDoubts } from '#ledger';
import type { Mutation } from '#recording';
import { mapPageInTurn, pageOfList, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { unsettledRuns } from '../runs/list-runs.js';
import { RunView } from '../runs/run-view.js';
import { tablesFor } from '../states/list-states.js';
import { importCommand, shownCall } from './shown-call.js';
import { runsWithUnkeptDoubts } from './unkept-doubts.js';

export async function listDoubts(
  models: ReadModels,
  request: StateRequest,
  paging: Paging,
): Promise<DoubtPage> {
  const { ledger } = models;
  // The runs come first: a recovery raises its doubts before it settles its run, so none falls between the two.
  const sql = await tablesFor(models, request);
  const unrecovered = unsettledRuns(sql, request.state, ledger.clock());
  const unkept = await runsWithUnkeptDoubts(ledger, sql, request.state);
  const head = await ledger.states.head(request.state);
  const open = await openDoubts(ledger, head);
  const runs = new Map<
    string,
    { view: RunView; calls: Map<number | undefined, Mutation>; encrypted: boolean }
  >();
  const page = await mapPageInTurn(pageOfList(open, paging), async (doubt) => {
    let run = runs.get(doubt.run);
    if (!run) {
      const loaded = await ledger.runs.load(doubt.run);
      const view = await RunView.open(models, request.caller, loaded);
      const encrypted = isEncrypted(head, loaded.head);
      runs.set(doubt.run, (run = { view, encrypted, calls: mutationsByCall(view.records) }));
    }
    return doubtView(run.view, doubt, run.calls.get(doubt.call), run.encrypted);
  });
  return { ...page, unrecoveredRuns: unrecovered.map(({ id }) => id), runsWithUnkeptDoubts: unkept };
}

function doubtView(
  view: RunView,
  doubt: OpenDoubt,
  mutation: Mutation | undefined,
  encrypted: boolean,
): Doubt {
  const reportedId = doubt.call === undefined ? doubt.objectId : undefined;
  const { sent, id, identifying } = shownCall(view, mutation, reportedId);
  const command = importCommand(view, doubt.address, id);
  return {
    ...{ ...factsOf(doubt), objectId: id, identifying, sent },
    importCommand: encrypted && doubt.operation === 'create' ? command : undefined,
    advice: adviceOn(doubt, command, encrypted),
  };
}

function adviceOn({ operation, cause, repeated }: OpenDoubt, command: string, encrypted: boolean): string {
  if (operation === 'invoke') return 'Check whether the action took effect, then dismiss the doubt.';
  if (repeated)
    return 'A duplicate may exist. Look for an object that the state does not hold, delete or import it, then dismiss the doubt.';
  if (encrypted)
    return `The state is encrypted. If the object exists and the state lacks it, run: ${command}. Then dismiss the doubt.`;
  return cause === 'unanswered'
    ? `The object may exist. Find and import it with "tfledger doubts adopt", or by hand: ${command}`
    : `The object was created. Import it with "tfledger doubts adopt", or by hand: ${command}`;
}
