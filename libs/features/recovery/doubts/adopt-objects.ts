import type { AdoptedObject, AdoptionOutcome, AdoptObjects, FoundObject } from '#contract';
import { LedgerError } from '#core';
import { runsOf, type RunHead } from '#features/runs';
import {
  commitEdit,
  currentVersion,
  draftVersion,
  nextSerial,
  requireUnlocked,
  versionEvents,
  type Caller,
  type Draft,
  type StateEvent,
  type StateHead,
} from '#features/states';
import { Adopter } from '#recording';
import { hashed, type Ledger } from '#store';
import { PlanFile, StateDraft } from '#terraform';
import type { OpenDoubt } from '../domain/open-doubt.js';
import { doubtEvents, openDoubts } from './open-doubts.js';

interface Adoption {
  readonly state: StateDraft | undefined;
  readonly objects: AdoptedObject[];
  readonly doubts: OpenDoubt[];
}

function changedSince(what: string): LedgerError {
  return new LedgerError('conflict', 'state_changed', `${what} since the lookup. Nothing was changed.`, {
    remedy: 'Run "tfledger doubts adopt" again.',
  });
}

/** Where there is a version, its own bytes tell whether the engine reads the state in clear. */
export function isEncrypted(head: StateHead, { job }: RunHead): boolean {
  const current = currentVersion(head);
  if (job.mirror?.copies === false) return true;
  return current ? current.opaque === 'encrypted' : job.encryptsState === true && !job.mirror;
}

/** The serial rises, so that a saved plan that would repeat the creates goes stale. */
export async function draftNextVersion(
  ledger: Ledger,
  name: string,
  head: StateHead,
  state: StateDraft,
): Promise<Draft> {
  const bytes = state.toNextVersion(nextSerial(head), state.top.lineage ? undefined : ledger.newId());
  return draftVersion(ledger, name, head, await hashed(bytes));
}

/** Or why there can be none. */
async function adopterOf(ledger: Ledger, head: StateHead, runId: string): Promise<Adopter | string> {
  const { head: run } = await runsOf(ledger).load(runId);
  if (isEncrypted(head, run)) return 'the state is encrypted by OpenTofu, whose key the server does not have';
  if (currentVersion(head)?.opaque) return 'the current version cannot be read as a state';
  const file = run.artifacts['plan-file'];
  const bytes = file && (await ledger.vaults.get(file));
  return bytes && PlanFile.isReadable(bytes)
    ? new Adopter(PlanFile.open(bytes))
    : 'its run has no readable plan';
}

async function placeAll(ledger: Ledger, head: StateHead, found: readonly FoundObject[]): Promise<Adoption> {
  const open = new Map((await openDoubts(ledger, head)).map((doubt) => [doubt.id, doubt]));
  const current = currentVersion(head);
  let state =
    current && !current.opaque
      ? StateDraft.parse((await ledger.files.document(current.document)).bytes)
      : undefined;
  const adopters = new Map<string, Adopter | string>();
  const [objects, doubts]: [AdoptedObject[], OpenDoubt[]] = [[], []];
  for (const { doubt: id, object } of found) {
    const doubt = open.get(id);
    if (doubt?.operation !== 'create') throw changedSince('A doubt has been settled');
    open.delete(id);
    const adopter = adopters.get(doubt.run) ?? (await adopterOf(ledger, head, doubt.run));
    adopters.set(doubt.run, adopter);
    const { address } = doubt;
    const tainted = doubt.unprovisioned || doubt.failed === true;
    const lacks = typeof adopter === 'string' ? adopter : 'its address is not known';
    const placement =
      typeof adopter !== 'string' && address !== undefined
        ? adopter.place((state ??= adopter.emptyState()), { address, object, tainted })
        : { deposes: false, refused: `${lacks}. Import it with the engine` };
    objects.push({ doubt: id, address: address ?? null, tainted, ...placement });
    doubts.push(doubt);
  }
  return { state, objects, doubts };
}

/** Writes the objects and settles their doubts in one append, onto the version that the lookup saw. */
export async function adoptObjects(
  ledger: Ledger,
  name: string,
  caller: Caller,
  request: AdoptObjects,
): Promise<AdoptionOutcome> {
  let objects: AdoptedObject[] = [];
  const { head, staged } = await commitEdit(
    ledger,
    name,
    caller,
    request,
    async (head): Promise<StateEvent[]> => {
      requireUnlocked(head);
      if ((head.latest?.version ?? 0) !== request.expectedVersion)
        throw changedSince('The state has been written');
      const adoption = await placeAll(ledger, head, request.objects);
      const { state, doubts } = adoption;
      objects = adoption.objects;
      if (request.preview) return [];
      const refused = objects.find((object) => object.refused !== undefined);
      if (refused)
        throw new LedgerError('conflict', 'not_adoptable', `Nothing was adopted: ${refused.refused}.`);
      if (!state || doubts.length === 0) return [];

      const draft = await draftNextVersion(ledger, name, head, state);
      return [
        ...versionEvents(head, draft, (written) => ({
          type: 'StateEdited',
          data: { written, operation: 'adopt' },
        })),
        ...(await doubtEvents(ledger, name, head, [{ type: 'DoubtsSettled', how: 'adopted', doubts }])),
      ];
    },
  );
  return { version: request.preview || staged ? undefined : head.latest?.version, objects, staged };
}
