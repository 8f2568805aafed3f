import {
  inScope,
  MAX_GRANTS,
  ROLES,
  storedGrants,
  type Grant,
  type JsonObject,
  type JsonValue,
  type StoredGrants,
} from '#core';
import { flaw, list, mapping, text } from './file-values.js';

export type Claims = Readonly<Record<string, unknown>>;

export interface TrustRule extends StoredGrants {
  /** Each claim must match one of its globs. */
  readonly claims: Readonly<Record<string, readonly string[]>>;
}

function readGrant(fields: JsonObject, where: string): Grant {
  const role = ROLES.find((known) => known === fields.role);
  if (!role) throw flaw(`${where}.role`, `must be one of ${ROLES.join(', ')}`);
  return { role, scope: text(fields.scope, `${where}.scope`).normalize('NFC') };
}

function readGrants(rule: JsonObject, where: string): Grant[] {
  if (rule.grants === undefined) return [readGrant(rule, where)];
  if (rule.role !== undefined || rule.scope !== undefined)
    throw flaw(where, 'has grants beside a role or scope', 'Move that pair into grants.');
  const grants = list(rule.grants, `${where}.grants`, (grant, at) =>
    readGrant(mapping(grant, at, ['role', 'scope']), at),
  );
  if (grants.length <= MAX_GRANTS) return grants;
  throw flaw(`${where}.grants`, `has more than ${MAX_GRANTS} items`, 'Use fewer and wider scopes.');
}

export function readRule(value: JsonValue, where: string): TrustRule {
  const rule = mapping(value, where, ['claims', 'role', 'scope', 'grants']);
  const claims = Object.entries(mapping(rule.claims, `${where}.claims`)).map(
    ([claim, globs]) => [claim, list([globs].flat(), `${where}.claims.${claim}`, text)] as const,
  );
  return { claims: Object.fromEntries(claims), ...storedGrants(readGrants(rule, where)) };
}

/** A claim that is a list, such as `groups`, matches if any of its items does. */
export function matchingRules(rules: readonly TrustRule[], given: Claims): TrustRule[] {
  return rules.filter(({ claims }) =>
    Object.entries(claims).every(([claim, globs]) =>
      [given[claim]]
        .flat()
        .filter((value) => ['string', 'number', 'boolean'].includes(typeof value))
        .some((value) => globs.some((glob) => inScope(glob, String(value)))),
    ),
  );
}
