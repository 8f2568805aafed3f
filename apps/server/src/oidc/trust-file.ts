import { LineCounter, parseDocument } from 'yaml';
import {
  didYouMean,
  isJsonObject,
  orUndefined,
  ROLES,
  type JsonObject,
  type JsonValue,
  type LedgerError,
  type Role,
} from '#core';
import type { Environment } from '#local';
import { whereTooDeep } from '#rules-file';
import { isLoopback } from '../network.js';
import { badSetting, readSettingFile } from '../settings.js';

const SETTING = 'TFLEDGER_OIDC_FILE';
const NAME = /^[a-z][a-z0-9-]{0,39}$/;

/** Every customer of a public issuer can get a token with any values for these. */
const UNIDENTIFYING_CLAIMS = new Set([
  ...['iss', 'aud', 'ref', 'ref_type', 'ref_protected', 'environment', 'environment_protected'],
  ...['event_name', 'pipeline_source', 'workflow', 'base_ref', 'head_ref', 'runner_environment'],
  ...['repository_visibility', 'project_visibility', 'ref_path', 'deployment_tier', 'environment_action'],
  ...['user_access_level', 'run_attempt', 'run_number'],
]);

export interface TrustRule {
  /** Each claim must match one of its globs. */
  readonly claims: Readonly<Record<string, readonly string[]>>;
  readonly role: Role;
  readonly scope: string;
}

export interface TrustedIssuer {
  /** Begins the actor on events. */
  readonly name: string;
  readonly issuer: string;
  readonly audience: string;
  readonly rules: readonly TrustRule[];
}

function flaw(where: string, problem: string, remedy = 'See docs/access.md for the format.'): LedgerError {
  return badSetting(`In ${SETTING}, ${where} ${problem}.`, remedy);
}

function mapping(value: JsonValue | undefined, where: string, keys?: string[]): JsonObject {
  if (value === undefined || !isJsonObject(value)) throw flaw(where, 'must be a mapping');
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (!keys || unknown === undefined) return value;
  throw flaw(where, `has the unknown key "${unknown}"`, didYouMean(unknown, keys, `Use ${keys.join(', ')}.`));
}

function list<Item>(
  value: JsonValue | undefined,
  where: string,
  read: (item: JsonValue, where: string) => Item,
): Item[] {
  if (!Array.isArray(value) || value.length === 0) throw flaw(where, 'must be a list of one item or more');
  return value.map((item, index) => read(item, `${where}[${index}]`));
}

function text(value: JsonValue | undefined, where: string): string {
  if (typeof value === 'string' && value !== '') return value;
  throw flaw(where, value ? 'must be text' : 'is missing');
}

function readRule(value: JsonValue, where: string): TrustRule {
  const rule = mapping(value, where, ['claims', 'role', 'scope']);
  const claims = Object.entries(mapping(rule.claims, `${where}.claims`)).map(
    ([claim, globs]) => [claim, list([globs].flat(), `${where}.claims.${claim}`, text)] as const,
  );
  if (!claims.some(([claim, globs]) => !UNIDENTIFYING_CLAIMS.has(claim) && !globs.some(isOpenEnded))) {
    const remedy = 'Add a claim that only your jobs have, such as repository_id or project_id.';
    throw flaw(where, "would admit the issuer's other users", remedy);
  }
  const role = ROLES.find((known) => known === rule.role);
  if (!role) throw flaw(`${where}.role`, `must be one of ${ROLES.join(', ')}`);
  return {
    claims: Object.fromEntries(claims),
    role,
    scope: text(rule.scope, `${where}.scope`).normalize('NFC'),
  };
}

/** Such as `*` or `repo:*`: the wildcard comes before any owner's name is complete. */
function isOpenEnded(glob: string): boolean {
  return /^[^/]*\*/.test(glob);
}

/** Whoever can change keys on their way here can make any token. */
export function isSafeKeySource(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

function readIssuer(value: JsonValue, where: string): TrustedIssuer {
  const fields = mapping(value, where, ['name', 'issuer', 'audience', 'rules']);
  const name = text(fields.name, `${where}.name`);
  if (!NAME.test(name)) throw flaw(`${where}.name`, 'must be a short lower-case word, such as github');
  const issuer = text(fields.issuer, `${where}.issuer`);
  if (!isSafeKeySource(issuer)) throw flaw(`${where}.issuer`, 'must be an https:// URL');
  const audience = text(fields.audience, `${where}.audience`);
  return { name, issuer, audience, rules: list(fields.rules, `${where}.rules`, readRule) };
}

export function parseTrustFile(text: string): TrustedIssuer[] {
  const source = text.replace(/\r\n?/g, '\n');
  const remedy = "Indent with spaces, and quote values that begin with *, as in scope: '*'.";
  if (whereTooDeep(source) !== undefined) throw flaw('a value', 'is nested too deeply', remedy);
  const lineCounter = new LineCounter();
  // Every scalar stays text, so an id keeps its digits and `true` matches the "true" that GitLab sends.
  const document = parseDocument(source, { schema: 'failsafe', lineCounter, prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw flaw(`line ${lineCounter.linePos(error.pos[0]).line}`, `is not valid YAML (${error.code})`, remedy);
  const content = orUndefined(() => document.toJS() as JsonValue);
  if (content === undefined) throw flaw('a value', 'is read as a YAML alias', remedy);
  const issuers = list(mapping(content, 'the top level', ['issuers']).issuers, 'issuers', readIssuer);
  for (const key of ['name', 'issuer'] as const) {
    if (new Set(issuers.map((issuer) => issuer[key])).size < issuers.length)
      throw flaw('issuers', `has two items with one ${key}`, 'Put their rules in one item.');
  }
  return issuers;
}

export function readTrustedIssuers(env: Environment): TrustedIssuer[] {
  const source = readSettingFile(env, SETTING);
  return source === undefined ? [] : parseTrustFile(source);
}
