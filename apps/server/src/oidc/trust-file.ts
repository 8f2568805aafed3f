import { LineCounter, parseDocument } from 'yaml';
import { orUndefined, type JsonValue } from '#core';
import type { Environment } from '#local';
import { whereTooDeep } from '#rules-file';
import { readSettingFile } from '../settings.js';
import { choice, flaw, list, mapping, safeUrl, SETTING, text } from './file-values.js';
import { readRule, type TrustRule } from './rules.js';
import { readSignIn, type SignInSettings } from './sign-in-settings.js';

const NAME = /^[a-z][a-z0-9-]{0,39}$/;

/** Every customer of a public issuer can get a token with any values for these. */
const UNIDENTIFYING_CLAIMS = new Set([
  ...['iss', 'aud', 'ref', 'ref_type', 'ref_protected', 'environment', 'environment_protected'],
  ...['event_name', 'pipeline_source', 'workflow', 'base_ref', 'head_ref', 'runner_environment'],
  ...['repository_visibility', 'project_visibility', 'ref_path', 'deployment_tier', 'environment_action'],
  ...['user_access_level', 'run_attempt', 'run_number'],
]);

export interface TrustedIssuer {
  /** Begins the actor on events. */
  readonly name: string;
  readonly issuer: string;
  readonly audience: string;
  /** Whether the first rule that matches counts, or all that do. */
  readonly match: 'first' | 'all';
  readonly rules: readonly TrustRule[];
}

export interface TrustFile {
  readonly issuers: readonly TrustedIssuer[];
  readonly signIn?: SignInSettings;
}

function readJobRule(value: JsonValue, where: string): TrustRule {
  const rule = readRule(value, where);
  const claims = Object.entries(rule.claims);
  if (claims.some(([claim, globs]) => !UNIDENTIFYING_CLAIMS.has(claim) && !globs.some(isOpenEnded)))
    return rule;
  const remedy = 'Add a claim that only your jobs have, such as repository_id or project_id.';
  throw flaw(where, "would admit the issuer's other users", remedy);
}

/** Such as `*` or `repo:*`: the wildcard comes before any owner's name is complete. */
function isOpenEnded(glob: string): boolean {
  return /^[^/]*\*/.test(glob);
}

function readIssuer(value: JsonValue, where: string): TrustedIssuer {
  const fields = mapping(value, where, ['name', 'issuer', 'audience', 'match', 'rules']);
  const name = text(fields.name, `${where}.name`);
  if (!NAME.test(name)) throw flaw(`${where}.name`, 'must be a short lower-case word, such as github');
  const issuer = safeUrl(fields.issuer, `${where}.issuer`);
  const audience = text(fields.audience, `${where}.audience`);
  const match = choice(fields.match, `${where}.match`, ['first', 'all']);
  return { name, issuer, audience, match, rules: list(fields.rules, `${where}.rules`, readJobRule) };
}

export function parseTrustFile(file: string): TrustFile {
  const source = file.replace(/\r\n?/g, '\n');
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
  const top = mapping(content, 'the top level', ['issuers', 'sign_in']);
  const signIn = top.sign_in === undefined ? undefined : readSignIn(top.sign_in, 'sign_in');
  const issuers = signIn && top.issuers === undefined ? [] : list(top.issuers, 'issuers', readIssuer);
  for (const key of ['name', 'issuer'] as const) {
    if (new Set(issuers.map((issuer) => issuer[key])).size < issuers.length)
      throw flaw('issuers', `has two items with one ${key}`, 'Put their rules in one item.');
  }
  return { issuers, signIn };
}

export function readTrustFile(env: Environment): TrustFile {
  const source = readSettingFile(env, SETTING);
  return source === undefined ? { issuers: [] } : parseTrustFile(source);
}
