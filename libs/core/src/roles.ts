import { LedgerError } from './errors.js';

export type Role = 'outputs' | 'reader' | 'planner' | 'writer' | 'admin';

/**
 * `query` is redacted; `read-raw` shows secrets; `plan` takes locks and records plans.
 * `read-backend` without `read-raw` gets a state that holds only its harmless outputs.
 */
export type Permission = 'query' | 'read-backend' | 'read-raw' | 'plan' | 'write' | 'administer';

const PERMISSIONS: Readonly<Record<Role, readonly Permission[]>> = {
  outputs: ['read-backend'],
  reader: ['query'],
  planner: ['query', 'read-backend', 'read-raw', 'plan'],
  writer: ['query', 'read-backend', 'read-raw', 'plan', 'write'],
  admin: ['query', 'read-backend', 'read-raw', 'plan', 'write', 'administer'],
};

export const ROLES = Object.keys(PERMISSIONS) as Role[];

export const EVERY_STATE = '*';

/** An authenticated caller. */
export interface Principal {
  readonly actor: string;
  readonly role: Role;
  /** A glob over state names, in which `*` matches anything, slashes too. */
  readonly scope: string;
  /** The keyed hash of the token, if it is one that can be revoked. */
  readonly tokenHash?: string;
  /** Set when the token belongs to a run. */
  readonly runId?: string;
  /** The only state that a run's token may lock or write. */
  readonly runState?: string;
  /** Whether that run is over (see `isFenced`), or the token that started it was revoked. */
  readonly fenced?: boolean;
}

export function inScope(scope: string, state: string): boolean {
  const [prefix = '', ...rest] = scope.split('*');
  const suffix = rest.pop();
  if (suffix === undefined) return state === scope;
  if (!state.startsWith(prefix)) return false;
  let matched = prefix.length;
  for (const part of rest) {
    const at = state.indexOf(part, matched);
    if (at === -1) return false;
    matched = at + part.length;
  }
  return state.length - suffix.length >= matched && state.endsWith(suffix);
}

export function may(principal: Principal, permission: Permission): boolean {
  return PERMISSIONS[principal.role].includes(permission);
}

export function requirePermission(principal: Principal, permission: Permission): void {
  if (may(principal, permission)) return;
  const roles = ROLES.filter((role) => PERMISSIONS[role].includes(permission));
  throw new LedgerError('forbidden', 'forbidden', `The ${principal.role} role may not do this.`, {
    remedy: `Use a token with the role ${roles.join(' or ')}.`,
  });
}

/** Without a state, the caller must reach every state: the action concerns the whole store. */
export function requireScope(principal: Principal, state?: string): void {
  if (state === undefined ? principal.scope === EVERY_STATE : inScope(principal.scope, state)) return;
  throw new LedgerError(
    'forbidden',
    'out_of_scope',
    `This token reaches only the states ${principal.scope}.`,
    {
      remedy: `Use a token whose scope covers ${state ?? 'every state'}.`,
    },
  );
}

/** A run's token reads what its starter may, changes only the run's state, and once fenced only deposits. */
export function requireWithinRun(
  { runId, runState, fenced }: Principal,
  { permission, state, isDeposit }: { permission?: Permission; state?: string; isDeposit: boolean },
): void {
  if (fenced && !isDeposit) {
    throw new LedgerError(
      'unauthenticated',
      'run_fenced',
      `This token belongs to run ${runId}, which is over.`,
      {
        remedy: 'Start a new run.',
      },
    );
  }
  const reads = permission === 'query' || permission === 'read-backend' || permission === 'read-raw';
  if (runState === undefined || reads || (state ?? runState) === runState) return;
  throw new LedgerError('forbidden', 'out_of_scope', `This token belongs to a run on ${runState}.`, {
    remedy: 'Use a token of your own for another state.',
  });
}
