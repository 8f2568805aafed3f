import { LedgerError } from '#core';
import {
  currentVersion,
  decideDelete,
  decideWrite,
  rejectWrite,
  type Principal,
  type RejectionReason,
  type StateHead,
  type WriteRejected,
} from '#domain';
import type { Document, HashedBytes } from '#payloads';
import type { Ledger } from '../ledger.js';
import { digestOf } from './drafts.js';
import { draftOfRun } from './orphan-removals.js';
import type { Caller } from './state-streams.js';

const REJECTIONS: Readonly<Record<RejectionReason, string>> = {
  locked: 'the state is locked by someone else',
  'stale-lock': 'its lock is no longer held',
  'other-lineage': 'it has another lineage than the current version',
  'stale-serial': 'its serial is not above that of the current version',
  fenced: 'its run has ended, or was recovered or dismissed',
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
  ledger: Ledger,
  name: string,
  head: StateHead,
  upload: HashedBytes,
): Promise<boolean> {
  const current = currentVersion(head);
  return (
    current?.size === upload.bytes.length &&
    current.digest === digestOf(await ledger.states.vault(name, head), upload)
  );
}

/** Makes the upload the next version, or keeps it and fails with `write_rejected`. A repeat succeeds. */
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
  const { events } = await ledger.states.commit(name, caller, async (head) => {
    if (await repeatsCurrent(ledger, name, head, upload)) return [];
    const draft = await draftOfRun(ledger, name, head, upload, caller.runId);
    return caller.fenced ? rejectWrite(head, draft, 'fenced', lockId) : decideWrite(head, draft, lockId);
  });
  const [outcome] = events;
  if (outcome?.type === 'WriteRejected') throw rejectionError(name, outcome);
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
