import type { Protect, Protection } from '#contract';
import type { Principal } from '#core';
import { normalEmail } from '#features/access';
import { stateHead } from '#features/states';
import type { Ledger } from '#store';
import {
  covering,
  decideProtect,
  decideUnprotect,
  protectionNamed,
  PROTECTIONS_STREAM,
  protectionsAggregate,
  type Demands,
  type SavedProtection,
} from './domain/protections.js';

export async function loadProtections({ journal }: Ledger): Promise<readonly SavedProtection[]> {
  return (await journal.load(PROTECTIONS_STREAM, protectionsAggregate)).head;
}

/** From the stream, so that every server enforces a new protection at once. */
export async function protectionsOf(ledger: Ledger, state: string): Promise<SavedProtection[]> {
  const protections = await loadProtections(ledger);
  const { workspace } = protections.length > 0 ? await stateHead(ledger, state) : {};
  return covering(protections, state, workspace);
}

const canonical = (name: string): string => name.trim().normalize('NFC');
const distinct = (actors: readonly string[] = []): string[] => [
  ...new Set(actors.map((actor) => normalEmail(canonical(actor)))),
];

export async function protect(
  { journal }: Ledger,
  { actor }: Principal,
  given: Protect,
): Promise<Protection> {
  const { approvals, branch, clean = false, noDoubts = false } = given;
  const demands: Demands = {
    ...{ scope: canonical(given.scope), approvals, branch, clean, noDoubts },
    approvers: distinct(given.approvers),
    required: distinct(given.required),
  };
  const { head } = await journal.commit(PROTECTIONS_STREAM, protectionsAggregate, { actor }, (protections) =>
    decideProtect(protections, demands),
  );
  return protectionNamed(head, demands.scope);
}

export async function unprotect({ journal }: Ledger, { actor }: Principal, scope: string): Promise<void> {
  await journal.commit(PROTECTIONS_STREAM, protectionsAggregate, { actor }, (protections) =>
    decideUnprotect(protections, canonical(scope)),
  );
}
