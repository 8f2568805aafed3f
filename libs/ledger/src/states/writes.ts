import { LedgerError, type Principal } from '#core';
import {
  currentVersion,
  decideDelete,
  decideWrite,
  makesVersion,
  rejectWrite,
  type RejectionReason,
  type StateHead,
  type WriteRejected,
} from '#domain';
import type { Document, HashedBytes } from '#store';
import { doubtEventsOfWrite } from '../doubts/judge-version.js';
import type { Ledger } from '../ledger.js';
import { digestOf } from './drafts.js';
import { draftOfRun } from './orphan-removals.js';
import type { Caller } from './state-streams.js';

/** The engine repeats a write within seconds. */
const REPEAT_LOOKBACK_EVENTS = 100;

const REJECTIONS: Readonly<Record<RejectionReason, string>> = {
  locked: 'the state is locked by someone else',
  'stale-lock': 'its lock is no longer held',
  'other-lineage': 'it has another lineage than the current version',
  'stale-serial': 'its serial is not above that of the current version',
  fenced: 'its run has ended or was recovered or dismissed, or the token that started it was revoked',
};

export function explainRejection(reason: RejectionReason): string {
  return REJECTIONS[reason];
}

function rejectionError(name: string, { data }: WriteRejected): LedgerError {
  return new LedgerError(
    'conflict',
    'write_rejected',
    `The write was refused: ${explainRejection(data.reason)}.`,
    {
      remedy: `It was kept. Get it with: tfledger export --state ${name} --rejected ${data.number}`,
    },
  );
}

async function repeatsCurrent(
  { states }: Ledger,
  name: string,
  head: StateHead,
  upload: HashedBytes,
  lockId: string | undefined,
): Promise<boolean> {
  const current = currentVersion(head);
  if (current?.size !== upload.bytes.length) return false;
  if (current.digest !== digestOf(await states.vault(name, head), upload)) return false;
  if (lockId === undefined || lockId === head.lock?.id) return true;
  // An engine that began on an empty state, and lost its lock, posts the version that another has written
  // since. Only a refusal makes it save its own, as errored.tfstate.
  const written = (await states.recent(name, REPEAT_LOOKBACK_EVENTS)).find(makesVersion);
  return written?.data.lockId === lockId;
}

/** The engine also repeats a write whose refusal it did not hear. */
async function sameRejection(
  { states }: Ledger,
  name: string,
  caller: Caller,
  { data }: WriteRejected,
): Promise<WriteRejected | undefined> {
  return (await states.recent(name, REPEAT_LOOKBACK_EVENTS))
    .filter((event) => event.type === 'WriteRejected')
    .find(
      (event) =>
        event.actor === caller.actor &&
        event.data.content.digest === data.content.digest &&
        event.data.lockId === data.lockId &&
        event.data.reason === data.reason,
    );
}

/** Makes the upload the next version, or keeps it and fails with `write_rejected`. A repeat adds no event. */
export async function writeState(
  ledger: Ledger,
  name: string,
  caller: Caller & Pick<Principal, 'fenced'>,
  upload: HashedBytes,
  lockId?: string,
): Promise<void> {
  if (upload.bytes.length === 0) {
    throw new LedgerError('invalid', 'empty_state', 'The request has no body.', {
      remedy: 'Send the state file.',
    });
  }
  let rejection: WriteRejected | undefined;
  await ledger.states.commit(name, caller, async (head) => {
    rejection = undefined;
    if (await repeatsCurrent(ledger, name, head, upload, lockId)) return [];
    const draft = await draftOfRun(ledger, name, head, upload, caller.runId);
    const events = caller.fenced
      ? rejectWrite(head, draft, 'fenced', lockId)
      : decideWrite(head, draft, lockId);
    const [outcome] = events;
    if (outcome?.type !== 'WriteRejected')
      return [...events, ...(await doubtEventsOfWrite(ledger, name, head, caller, draft.content.document))];
    const earlier = await sameRejection(ledger, name, caller, outcome);
    rejection = earlier ?? outcome;
    return earlier ? [] : events;
  });
  if (rejection) throw rejectionError(name, rejection);
}

/** The current version for the engine, straight from the stream. */
export async function readState(ledger: Ledger, name: string, caller: Caller): Promise<Document | undefined> {
  const current = currentVersion(await ledger.states.head(name));
  if (!current) return undefined;
  const document = await ledger.files.document(current.document);
  await ledger.states.recordRawRead(name, caller, { via: 'backend', version: current.version });
  return document;
}

/** Hides the state; its history stays. */
export async function deleteState(
  { states }: Ledger,
  name: string,
  caller: Caller,
  lockId?: string,
): Promise<void> {
  await states.commit(name, caller, (head) => decideDelete(head, lockId));
}
