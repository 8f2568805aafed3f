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

/** From `planner` on, each may do all that those before it may. */
export const ROLES = Object.keys(PERMISSIONS) as Role[];

export const EVERY_STATE = '*';

export const MAX_GRANTS = 50;

/** A role on some states. */
export interface Grant {
  readonly role: Role;
  /** A glob over state names, in which `*` matches anything, slashes too. */
  readonly scope: string;
}

/** How grants are stored: the first as a pair, as releases have it, and all of them if there are several. */
export interface StoredGrants extends Grant {
  readonly grants?: readonly Grant[];
}

/** A union, so that the compiler refuses code that takes one role or one scope for the whole. */
export type GrantHolder = StoredGrants | { readonly grants: readonly Grant[] };

interface Caller {
  readonly actor: string;
  /** The keyed hash of the token, if it is an issued one. */
  readonly tokenHash?: string;
  /** Set only for a person who signed in at the identity provider: never for a token of any name, nor for a run's. */
  readonly session?: { readonly id: string; readonly expiresAt: string };
  /** The session behind a token that an engine's `login` got, whether by a person or by another token. */
  readonly engineLogin?: string;
  /** Set when the token belongs to a run. */
  readonly runId?: string;
  /** The only state that a run's token may lock or write. */
  readonly runState?: string;
  /** Whether that run is over (see `isFenced`), or the token that started it was revoked. */
  readonly fenced?: boolean;
  /** Set by the bus: what the operation in hand needs, and the state that it names. */
  readonly purpose?: { readonly permission?: Permission; readonly state?: string };
}

/** An authenticated caller. */
export type Principal = Caller & GrantHolder;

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

export function grantsOf(holder: GrantHolder): readonly Grant[] {
  if (!('role' in holder)) return holder.grants;
  return holder.grants ?? [{ role: holder.role, scope: holder.scope }];
}

/** Drops repeats. */
export function storedGrants(given: readonly Grant[]): StoredGrants {
  const grants = [...new Map(given.map(({ role, scope }) => [`${role} ${scope}`, { role, scope }])).values()];
  const [first] = grants;
  if (first && grants.length <= MAX_GRANTS) return grants.length === 1 ? first : { ...first, grants };
  const message = `There are ${grants.length} pairs of role and scope, and there may be 1 to ${MAX_GRANTS}.`;
  throw new LedgerError('invalid', 'bad_grants', message, { remedy: 'Use fewer and wider scopes.' });
}

export function roleGives(role: Role, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}

/** Where the holder has the permission; without one, any role. Sorted, and `*` alone if that is among them. */
export function scopesWith(holder: GrantHolder, permission?: Permission): string[] {
  const giving = grantsOf(holder).filter(({ role }) => !permission || roleGives(role, permission));
  const scopes = new Set(giving.map(({ scope }) => scope));
  return scopes.has(EVERY_STATE) ? [EVERY_STATE] : [...scopes].sort();
}

/** Whether one and the same grant gives the permission and covers the state. */
export function mayOn(holder: GrantHolder, permission: Permission, state: string): boolean {
  return grantsOf(holder).some(({ role, scope }) => roleGives(role, permission) && inScope(scope, state));
}

/** For what concerns the whole store. */
export function mayEverywhere(holder: GrantHolder, permission: Permission): boolean {
  return scopesWith(holder, permission).includes(EVERY_STATE);
}

/** On a state, by default the one that the operation in hand names. With none, every grant must give it. */
export function may(
  principal: Principal,
  permission: Permission,
  state: string | undefined = principal.purpose?.state,
): boolean {
  if (state !== undefined) return mayOn(principal, permission, state);
  const grants = grantsOf(principal);
  return grants.length > 0 && grants.every(({ role }) => roleGives(role, permission));
}

/** Whether the caller may know of the state, and see it in lists. */
export function reaches(principal: Principal, state: string): boolean {
  return mayOn(principal, 'query', state);
}

function roleRefused(held: readonly Grant[], permission: Permission, where = ''): LedgerError {
  const names = [...new Set(held.map(({ role }) => role))];
  const roles = ROLES.filter((role) => roleGives(role, permission));
  const subject = `The ${names.join(' and ')} role${names.length > 1 ? 's' : ''}`;
  return new LedgerError('forbidden', 'forbidden', `${subject} may not do this${where}.`, {
    remedy: `Use a token with the role ${roles.join(' or ')}${where}.`,
  });
}

function outOfScope(scopes: readonly string[], wanted: string, forWhat = ''): LedgerError {
  const message = `This token reaches only the states ${scopes.join(', ')}${forWhat}.`;
  return new LedgerError('forbidden', 'out_of_scope', message, {
    remedy: `Use a token whose scope covers ${wanted}.`,
  });
}

/** Only that some grant gives the permission, on whichever states. */
export function requireRole(principal: Principal, permission: Permission): void {
  if (scopesWith(principal, permission).length === 0) throw roleRefused(grantsOf(principal), permission);
}

/** Fails unless `may`. */
export function requirePermission(
  principal: Principal,
  permission: Permission,
  state: string | undefined = principal.purpose?.state,
): void {
  if (may(principal, permission, state)) return;
  requireRole(principal, permission);
  const lesser = grantsOf(principal).filter(({ role }) => !roleGives(role, permission));
  if (state === undefined) throw roleRefused(lesser, permission);
  const covering = lesser.filter(({ scope }) => inScope(scope, state));
  if (covering.length > 0) throw roleRefused(covering, permission, ` on ${state}`);
  throw outOfScope(scopesWith(principal), state);
}

export function requireEverywhere(principal: Principal, permission: Permission): void {
  if (mayEverywhere(principal, permission)) return;
  requireRole(principal, permission);
  const forWhat = grantsOf(principal).length > 1 ? ' with a role that may do this' : '';
  throw outOfScope(scopesWith(principal, permission), 'every state', forWhat);
}

/**
 * For a state that a handler comes upon. If the operation named none, as one that names a run, what it needs is
 * needed there. Beside a state that it named, another need only be visible.
 */
export function requireScope(principal: Principal, state: string): void {
  const { permission = 'query', state: named } = principal.purpose ?? {};
  if (state !== named) requirePermission(principal, named === undefined ? permission : 'query', state);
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
