import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { flag, listOf, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

export interface Protect {
  /** A glob over state names. It names the protection, and one with the same glob is replaced. */
  readonly scope: string;
  /** How many must approve a plan, besides its planner and the `required`. */
  readonly approvals: number;
  /** Globs over actors. Without any, every writer of the state counts. */
  readonly approvers?: readonly string[];
  /** Actors that must each approve as well, such as a policy tool. */
  readonly required?: readonly string[];
  /** A glob over the branch that is applied from. */
  readonly branch?: string;
  /** The checkout must have no uncommitted changes. */
  readonly clean?: boolean;
  /** The state must have no open doubts. */
  readonly noDoubts?: boolean;
}

export interface Protection extends Required<Omit<Protect, 'branch'>>, Pick<Protect, 'branch'> {
  /** When this glob was first protected. */
  readonly since: string;
  readonly changedAt: string;
  readonly changedBy: string;
}

const ADMINS = { needs: 'administer', wholeStore: true } as const;
const NAME = { minLength: 1, maxLength: 500 };
const SCOPE = { scope: text('A glob over state names.', { minLength: 1, maxLength: 1000 }) };

export const protectionOperations = {
  protect: operation('PUT /protections', {
    summary: 'Demand approved applies of the states that a glob covers',
    ...ADMINS,
    body: {
      ...SCOPE,
      approvals: wholeNumber('How many must approve a plan, besides its planner.', { maximum: 10 }),
      approvers: optional(listOf(text('A glob over the actors who count. Every writer by default.', NAME))),
      required: optional(listOf(text('An actor that must approve as well.', NAME), { maxItems: 10 })),
      branch: optional(text('A glob over the branch that is applied from.', NAME)),
      clean: flag('The checkout must have no uncommitted changes.'),
      noDoubts: flag('The state must have no open doubts.'),
    } satisfies FieldsOf<Protect>,
    result: returns.json<Protection>('Protection'),
  }),
  unprotect: operation('DELETE /protections', {
    summary: 'Remove the protection with this glob',
    ...ADMINS,
    query: SCOPE,
    result: returns.nothing(),
  }),
  listProtections: operation('GET /protections', {
    summary: 'Every protection',
    needs: 'query',
    wholeStore: true,
    query: PAGING,
    result: returns.page<Protection>('Protection'),
  }),
  listProtectionsOfState: operation('GET /states/:state/protections', {
    summary: 'The protections that cover a state, which need not exist yet',
    needs: 'query',
    query: PAGING,
    result: returns.page<Protection>('Protection'),
  }),
};

/** What a protection demands, in words for people. */
export function demandsOf({ approvals, approvers, required, branch, clean, noDoubts }: Protection): string[] {
  const from = approvers.length > 0 ? ` from ${approvers.join(', ')}` : '';
  const demands = [
    approvals > 0 && `${approvals} approval${approvals === 1 ? '' : 's'}${from}`,
    ...required.map((actor) => `the approval of ${actor}`),
    branch !== undefined && `the branch ${branch}`,
    clean && 'a clean checkout',
    noDoubts && 'no open doubts',
  ].filter((demand) => demand !== false);
  return demands.length > 0 ? demands : ['a recorded apply'];
}

export class ProtectionsApi {
  constructor(private readonly transport: Transport) {}

  set(protection: Protect): Promise<Protection> {
    return this.transport.call(protectionOperations.protect, protection);
  }

  remove(scope: string): Promise<void> {
    return this.transport.call(protectionOperations.unprotect, { scope });
  }

  list(): List<Protection> {
    return this.transport.list(protectionOperations.listProtections, {});
  }

  of(state: string): List<Protection> {
    return this.transport.list(protectionOperations.listProtectionsOfState, { state });
  }
}
