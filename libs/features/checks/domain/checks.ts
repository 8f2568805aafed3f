import {
  didYouMean,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type EventContext,
  type PayloadRef,
  type StreamFormat,
} from '#core';

export const CHECKS_STREAM = 'checks';

const MAX_CHECKS = 100;

export interface CheckSettings {
  /** A name can be used again; an id cannot. */
  readonly id: string;
  readonly name: string;
  readonly scope: string;
  readonly blocking: boolean;
  readonly history: boolean;
  /** Encrypted, as it may quote values. */
  readonly sql: PayloadRef;
}

export type SavedCheck = CheckSettings & { readonly createdAt: string; readonly createdBy: string };

export type CheckEvent =
  | DomainEvent<'CheckAdded', CheckSettings>
  | DomainEvent<'CheckChanged', Pick<CheckSettings, 'name' | 'blocking'>>
  | DomainEvent<'CheckRemoved', Pick<CheckSettings, 'name'>>;

function evolve(
  checks: readonly SavedCheck[],
  { type, data }: CheckEvent,
  context: EventContext,
): readonly SavedCheck[] {
  if (type === 'CheckAdded')
    return [...checks, { ...data, createdAt: context.time, createdBy: context.actor }];
  if (type === 'CheckRemoved') return checks.filter(({ name }) => name !== data.name);
  return checks.map((check) => (check.name === data.name ? { ...check, blocking: data.blocking } : check));
}

export const checksAggregate: Aggregate<readonly SavedCheck[], CheckEvent> = {
  initial: [],
  evolve,
  loading: 'fold',
};

export const checksFormat: StreamFormat = {
  category: CHECKS_STREAM,
  describe({ data }: DomainEvent<string, Partial<CheckSettings>>) {
    const { name, scope, blocking, history } = data;
    return { name, scope, blocking, history };
  },
};

export function checkNamed<Check extends { readonly name: string }>(
  checks: readonly Check[],
  name: string,
): Check {
  const found = checks.find((check) => check.name === name);
  if (found) return found;
  const names = checks.map((check) => check.name);
  throw new LedgerError('not-found', 'unknown_check', `There is no check named ${name}.`, {
    remedy: didYouMean(name, names, 'List them with: tfledger checks'),
  });
}

export function decideAddCheck(checks: readonly SavedCheck[], settings: CheckSettings): CheckEvent[] {
  if (checks.some(({ name }) => name === settings.name)) {
    throw new LedgerError('conflict', 'check_exists', `There is already a check named ${settings.name}.`, {
      remedy: `Choose another name, or first run: tfledger check remove ${settings.name}`,
    });
  }
  if (checks.length < MAX_CHECKS) return [{ type: 'CheckAdded', data: settings }];
  throw new LedgerError('conflict', 'too_many_checks', `There are already ${MAX_CHECKS} checks.`, {
    remedy: 'Remove one, or join two with UNION.',
  });
}

export function decideBlocking(checks: readonly SavedCheck[], name: string, blocking: boolean): CheckEvent[] {
  return checkNamed(checks, name).blocking === blocking
    ? []
    : [{ type: 'CheckChanged', data: { name, blocking } }];
}

export function decideRemoveCheck(checks: readonly SavedCheck[], name: string): CheckEvent[] {
  return [{ type: 'CheckRemoved', data: { name: checkNamed(checks, name).name } }];
}
