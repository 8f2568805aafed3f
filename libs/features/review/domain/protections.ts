import {
  didYouMean,
  inScope,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type EventContext,
  type StreamFormat,
} from '#core';
import type { WorkspaceFacts } from '#features/states';
import { defaultStateOf } from '#features/workspaces';

export const PROTECTIONS_STREAM = 'protections';

const MAX_PROTECTIONS = 200;

export interface Demands {
  readonly scope: string;
  readonly approvals: number;
  readonly approvers: readonly string[];
  readonly required: readonly string[];
  readonly branch?: string;
  readonly clean: boolean;
  readonly noDoubts: boolean;
}

export interface SavedProtection extends Demands {
  readonly since: string;
  readonly changedAt: string;
  readonly changedBy: string;
}

export type ProtectionEvent =
  DomainEvent<'ProtectionSet', Demands> | DomainEvent<'ProtectionRemoved', Pick<Demands, 'scope'>>;

function evolve(
  protections: readonly SavedProtection[],
  { type, data }: ProtectionEvent,
  { actor, time }: EventContext,
): readonly SavedProtection[] {
  const others = protections.filter(({ scope }) => scope !== data.scope);
  if (type === 'ProtectionRemoved') return others;
  const since = protections.find(({ scope }) => scope === data.scope)?.since ?? time;
  return [...others, { ...data, since, changedAt: time, changedBy: actor }];
}

export const protectionsAggregate: Aggregate<readonly SavedProtection[], ProtectionEvent> = {
  initial: [],
  evolve,
  loading: 'fold',
};

export const protectionsFormat: StreamFormat = {
  category: PROTECTIONS_STREAM,
  describe({ data }: DomainEvent<string, Partial<Demands>>) {
    const { scope, approvals, approvers, required, branch, clean, noDoubts } = data;
    return { scope, approvals, approvers, required, branch, clean, noDoubts };
  },
};

/** A bound state is protected by either of its names. */
export function covering(
  protections: readonly SavedProtection[],
  state: string,
  workspace?: Pick<WorkspaceFacts, 'organization' | 'name'>,
): SavedProtection[] {
  const names = workspace ? [state, defaultStateOf(workspace)] : [state];
  return protections.filter(({ scope }) => names.some((name) => inScope(scope, name)));
}

export function protectionNamed(protections: readonly SavedProtection[], glob: string): SavedProtection {
  const found = protections.find(({ scope }) => scope === glob);
  if (found) return found;
  const globs = protections.map(({ scope }) => scope);
  throw new LedgerError('not-found', 'unknown_protection', `No protection has the glob ${glob}.`, {
    remedy: didYouMean(glob, globs, 'List them with: tfledger protections'),
  });
}

function badProtection(message: string, remedy: string): LedgerError {
  return new LedgerError('invalid', 'bad_protection', message, { remedy });
}

export function decideProtect(protections: readonly SavedProtection[], demands: Demands): ProtectionEvent[] {
  const { scope, approvals, approvers, required } = demands;
  if (required.some((actor) => actor.includes('*')))
    throw badProtection('A required approver is one actor, and no glob.', 'Give its whole name.');
  const named = approvers.filter((actor) => !required.includes(actor));
  if (approvers.length > 0 && named.length < approvals && !named.some((actor) => actor.includes('*'))) {
    throw badProtection(
      `No plan could get ${approvals} approvals from ${named.length} named approvers.`,
      'Name more, or ask for fewer. A required approver does not count.',
    );
  }
  if (protections.filter((other) => other.scope !== scope).length < MAX_PROTECTIONS)
    return [{ type: 'ProtectionSet', data: demands }];
  throw new LedgerError(
    'conflict',
    'too_many_protections',
    `There are already ${MAX_PROTECTIONS} protections.`,
    {
      remedy: 'Join some under a wider glob.',
    },
  );
}

export function decideUnprotect(protections: readonly SavedProtection[], glob: string): ProtectionEvent[] {
  return [{ type: 'ProtectionRemoved', data: { scope: protectionNamed(protections, glob).scope } }];
}
