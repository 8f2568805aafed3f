import { mapPageInTurn, pageOfList, type Paging } from '#bus';
import type { Doubt, DoubtPage } from '#contract';
import { runsOf, RunView, unsettledRuns } from '#features/runs';
import { stateHead } from '#features/states';
import type { Mutation } from '#recording';
import type { Shown, StateReader } from '#redaction';
import type { OpenDoubt } from '../domain/open-doubt.js';
import { mutationsByCall } from '../findings.js';
import { isEncrypted } from './adopt-objects.js';
import { factsOf } from './evidence.js';
import { openDoubts } from './open-doubts.js';
import { importCommand, shownCall } from './shown-call.js';
import { runsWithUnkeptDoubts } from './unkept-doubts.js';

export async function listDoubts(reader: StateReader, paging: Paging): Promise<Shown<DoubtPage>> {
  const { tables, state } = reader;
  // The runs come first: a recovery raises its doubts before it settles its run, so none falls between the two.
  const unrecovered = unsettledRuns(reader);
  const unkept = await reader.inspect((ledger) => runsWithUnkeptDoubts(ledger, tables, state));
  const head = await reader.inspect((ledger) => stateHead(ledger, state));
  const open = await reader.inspect((ledger) => openDoubts(ledger, head));
  const runs = new Map<string, { view: RunView; calls: Map<number | undefined, Mutation> }>();
  const page = await mapPageInTurn(pageOfList(open, paging), async (doubt) => {
    let run = runs.get(doubt.run);
    if (!run) {
      const view = await RunView.open(
        reader,
        await reader.inspect((ledger) => runsOf(ledger).load(doubt.run)),
      );
      runs.set(doubt.run, (run = { view, calls: mutationsByCall(view.records) }));
    }
    return doubtView(run.view, doubt, run.calls.get(doubt.call), isEncrypted(head, run.view.run.head));
  });
  return { ...page, unrecoveredRuns: unrecovered.map(({ id }) => id), runsWithUnkeptDoubts: unkept };
}

function doubtView(
  view: RunView,
  doubt: OpenDoubt,
  mutation: Mutation | undefined,
  encrypted: boolean,
): Shown<Doubt> {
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
