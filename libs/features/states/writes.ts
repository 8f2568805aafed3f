import { LedgerError, type Principal } from '#core';
import type { StateReader } from '#redaction';
import type { HashedBytes, Ledger } from '#store';
import type { RejectionReason } from './domain/events.js';
import { currentVersion, lockOfToken, readableDocument } from './domain/head.js';
import { requireHosted, USE_ITS_BACKEND } from './domain/mirror-head.js';
import {
  decideDelete,
  decideWrite,
  repeatsCurrent,
  type Write,
  type WriteDecision,
} from './domain/writing.js';
import { digestOf, draftVersion } from './drafts.js';
import type { RunRules } from './run-rules.js';
import { commitToState, stateHead, stateVault, type Caller } from './state-streams.js';

const REJECTIONS: Readonly<Record<RejectionReason, string>> = {
  locked: 'the state is locked by someone else',
  'stale-lock': 'its lock is no longer held',
  'other-lineage': 'it has another lineage than the current version',
  'stale-serial': 'its serial is not above that of the current version',
  fenced: 'its run has ended or was recovered or dismissed, or the token that started it was revoked',
  mirrored: 'the state lives in another backend, and tfledger only keeps its history',
  bound: 'this is the name of a workspace that is bound to another state',
  unapproved: 'the state is protected, and this is neither an approved apply nor an edit by an admin',
};

const FORCED_PUSH =
  'The cloud block does not pass on the -force of "state push": for that, use "tfledger import --replace". ';

export function explainRejection(reason: RejectionReason): string {
  return REJECTIONS[reason];
}

export interface WriteRequest extends Pick<Write, 'lockId' | 'intent'> {
  readonly upload: HashedBytes;
  /** In place of `lockId`. */
  readonly tokenPrint?: string;
}

/** Frees memory for an upload that is on its way. Never fails: a store's trouble is for the write to report. */
export async function expectWrite(ledger: Ledger, name: string): Promise<void> {
  const parent = await stateHead(ledger, name).then(readableDocument, () => undefined);
  if (parent) ledger.files.expectSuccessor(parent);
}

/** Makes the upload the next version, or keeps it and fails with `write_rejected`. A repeat adds no event. */
export async function writeState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  { upload, intent, tokenPrint, ...named }: WriteRequest,
  rules: RunRules,
): Promise<void> {
  if (upload.bytes.length === 0) {
    throw new LedgerError('invalid', 'empty_state', 'The request has no body.', {
      remedy: 'Send the state file.',
    });
  }
  let rejection: WriteDecision['rejection'];
  await commitToState(ledger, name, caller, async (head) => {
    rejection = undefined;
    const lockId = tokenPrint === undefined ? named.lockId : lockOfToken(head, tokenPrint);
    const isSameSize = currentVersion(head)?.size === upload.bytes.length;
    if (isSameSize && repeatsCurrent(head, digestOf(await stateVault(ledger, name, head), upload), lockId))
      return [];
    const decision = { ledger, name, head, caller };
    const draft = await rules.annotate(decision, await draftVersion(ledger, name, head, upload));
    const { actor, fenced } = caller;
    const standing = await rules.judgeWrite(decision, caller);
    const decided = decideWrite(head, draft, { lockId, intent, actor, fenced, standing });
    rejection = decided.rejection;
    return rejection ? decided.events : [...decided.events, ...(await rules.accompany(decision, draft))];
  });
  if (!rejection) return;
  const isFork = rejection.reason === 'other-lineage' || rejection.reason === 'stale-serial';
  throw new LedgerError(
    'conflict',
    'write_rejected',
    `The write was refused: ${explainRejection(rejection.reason)}.`,
    {
      remedy:
        (isFork && tokenPrint !== undefined ? FORCED_PUSH : '') +
        `It was kept. Get it with: tfledger export --state ${name} --rejected ${rejection.number}`,
    },
  );
}

/** The current version for the engine, straight from the stream. */
export async function readState(reader: StateReader): Promise<HashedBytes | undefined> {
  const head = await reader.inspect((ledger) => stateHead(ledger, reader.state));
  // A copy may be behind, and the engine could not tell.
  requireHosted(head, USE_ITS_BACKEND);
  const current = currentVersion(head);
  return (
    current &&
    reader.openRaw(({ files }) => files.document(current.document), {
      via: 'backend',
      version: current.version,
    })
  );
}

/** Hides the state; its history stays. */
export async function deleteState(
  ledger: Ledger,
  name: string,
  caller: Caller,
  lockId?: string,
): Promise<void> {
  await commitToState(ledger, name, caller, (head) => decideDelete(head, lockId));
}
