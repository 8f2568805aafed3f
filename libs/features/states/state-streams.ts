import type { KeyId, Origin, PayloadRef } from '#core';
import { stateIdOf, type Committed, type Decide, type Ledger, type Vault } from '#store';
import type { StateEvent } from './domain/events.js';
import { stateAggregate, type StateHead } from './domain/head.js';

export type Caller = Pick<Origin, 'actor' | 'runId'>;

/** Names are canonical: see `parseStateName`. */
export async function stateHead({ journal }: Ledger, name: string): Promise<StateHead> {
  return (await journal.load(stateStream(name), stateAggregate)).head;
}

export function commitToState(
  { journal }: Ledger,
  name: string,
  { actor, runId }: Caller,
  decide: Decide<StateHead, StateEvent>,
): Promise<Committed<StateHead, StateEvent>> {
  return journal.commit(stateStream(name), stateAggregate, { actor, runId, state: name }, decide);
}

/** The vault for the state's new payloads. */
export function stateVault({ vaults }: Ledger, name: string, head: StateHead): Promise<Vault> {
  return vaults.forWriting(keyIdOf(name, head.generation));
}

/** Encrypts free text for an event's `note`, as people paste anything into it. */
export async function sealNote(
  ledger: Ledger,
  name: string,
  head: StateHead,
  text: string | undefined,
): Promise<PayloadRef | undefined> {
  return text ? (await stateVault(ledger, name, head)).put(Buffer.from(text)) : undefined;
}

export function stateStream(name: string): string {
  return `state-${stateIdOf(name)}`;
}

export function keyIdOf(name: string, generation: number): KeyId {
  return `${stateIdOf(name)}-${generation}`;
}
