import { isUtf8 } from 'node:buffer';
import { isJsonObject, type JsonLeaf, type JsonValue } from '#core';
import {
  childAt,
  embeddedJson,
  isAddress,
  isPlainPlaceholder,
  parseAddress,
  valueAt,
  type FieldPath,
} from '#terraform';
import { findEncoded } from '../matching/encodings.js';
import { isLongEnough, placeOf, type SecretOrigin } from '../matching/secret-set.js';
import { isDocumentName, mentionsCredential, nameAt, pairName } from './names.js';
import { isPlainField, isPlainValue } from './plain-values.js';
import { SensitiveAttributes } from './sensitive-attributes.js';
import { shapesIn } from './shapes.js';
import { rewrite, type Subject } from './subject.js';

/**
 * What is known of a value. `credential`: a secret that no exception spares. `marked`: marked for a reason that we
 * cannot tell. `plain`: marked, but of a kind that is no secret. `cloud-id`: an object's id. `generated`: made by `random_*`.
 */
export const FACT_KINDS = ['credential', 'marked', 'plain', 'cloud-id', 'generated'] as const;
export type FactKind = (typeof FACT_KINDS)[number];

export interface Fact {
  readonly text: string;
  readonly kind: FactKind;
  readonly origin?: SecretOrigin;
}

/** Whether copies of a value are hidden, given all that is known of it. The order of the facts does not matter. */
export function isHunted(has: (kind: FactKind) => boolean): boolean {
  if (has('credential')) return true;
  return has('generated') ? has('marked') || has('plain') : has('marked') && !has('cloud-id');
}

const CLOUD_TYPE = /^(aws|azuread|azurerm|google)_/;
const GENERATED_ATTRIBUTES = ['id', 'result', 'hex', 'dec', 'base64', 'b64_std', 'b64_url'];

/** A line of a PEM key, which YAML and scripts indent or end otherwise, so that the whole is not found. */
const MIN_KEY_LINE_LENGTH = 14;

function isBase64(text: string): boolean {
  return !/[^A-Za-z0-9+/]/.test(text.replace(/==?$/, ''));
}

function withKeyLines(text: string): string[] {
  const lines = text.includes('\n') ? text.split('\n').map((line) => line.trim()) : [];
  return [text, ...lines.filter((line) => line.length >= MIN_KEY_LINE_LENGTH && isBase64(line))];
}

/** The texts by which copies of a secret leaf are found. A short one is known only together with its place. */
export function formsOf(type: string, path: FieldPath, leaf: JsonLeaf): string[] {
  if (leaf === null || isPlainPlaceholder(leaf)) return [];
  if (!isLongEnough(leaf)) return [placeOf(type, path, leaf)];
  const text = String(leaf).trim();
  const bytes = text.length % 4 === 0 && isBase64(text) ? Buffer.from(text, 'base64') : undefined;
  const decoded = bytes && isUtf8(bytes) ? bytes.toString().trim() : '';
  return (isLongEnough(decoded) ? [text, decoded] : [text]).flatMap(withKeyLines);
}

/** The name of each step. In `{name: "DB_HOST", value: …}` that of the value is DB_HOST. */
function namesAlong({ type, value }: Subject, path: FieldPath): (string | undefined)[] {
  return path.map((step, depth) => {
    const parent = step === 'value' ? valueAt(value, path.slice(0, depth)) : undefined;
    const name = (isJsonObject(parent) && pairName(parent)) || nameAt(type, path.slice(0, depth + 1));
    return typeof name === 'string' ? name : undefined;
  });
}

/** What an object's address and `name` say is of its values as a whole: `aws_ssm_parameter.db_password`. */
function ownNames({ address, value }: Subject): string[] {
  const name = childAt(value, 'name');
  const last = address === undefined || !isAddress(address) ? undefined : parseAddress(address);
  return [last?.name, last?.key, typeof name === 'string' && name.split('/').at(-1)].filter(
    (one) => typeof one === 'string',
  );
}

interface MarkedLeaf {
  readonly text: string;
  /** The object's own and those that lead to the marked part; and those inside that. */
  readonly outerNames: readonly string[];
  readonly innerNames: readonly string[];
  /** Some field of the marked part has a credential's name. */
  readonly hasNamedField: boolean;
}

function kindOf(subject: Subject, { text, outerNames, innerNames, hasNamedField }: MarkedLeaf): FactKind {
  const field = innerNames.at(-1);
  const isNamed =
    [...outerNames, ...innerNames].some(mentionsCredential) ||
    (field === undefined ? outerNames : [field]).some(isDocumentName);
  if (isNamed || subject.type.startsWith('random_')) return 'credential';
  if (isPlainValue(text) || (field !== undefined && isPlainField(field, text, hasNamedField))) return 'plain';
  // An id that the configuration chose was given by no cloud, though other objects will repeat it as theirs.
  return childAt(subject.value, 'id') === text ? 'credential' : 'marked';
}

function originOf({ address, type }: Subject, [attribute]: FieldPath): SecretOrigin {
  return { address: address ?? (type || undefined), attribute: attribute?.toString() };
}

function* shapeFacts(leaf: JsonLeaf, origin: () => SecretOrigin): Generator<Fact> {
  for (const { secret } of typeof leaf === 'string' ? findEncoded(leaf, shapesIn) : []) {
    if (secret === undefined || !isLongEnough(secret)) continue;
    for (const text of withKeyLines(secret)) yield { text, kind: 'credential', origin: origin() };
  }
}

/** Visits each leaf with the names that lead to it, also inside JSON text. */
function visitNamed(
  value: JsonValue,
  visit: (leaf: JsonLeaf, path: FieldPath, names: readonly string[]) => void,
  path: FieldPath = [],
  names: readonly string[] = [],
): void {
  if (Array.isArray(value))
    return value.forEach((item, index) => visitNamed(item, visit, [...path, index], names));
  if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value))
      visitNamed(item, visit, [...path, key], [...names, (key === 'value' && pairName(value)) || key]);
    return;
  }
  visit(value, path, names);
  const inner = typeof value === 'string' ? embeddedJson(value, path.length) : undefined;
  if (inner !== undefined) visitNamed(inner, visit, path, names);
}

/** The facts about a part that is hidden where it stands. With `kind`, no exception is considered. */
export function factsAt(subject: Subject, path: FieldPath, part: JsonValue, kind?: FactKind): Fact[] {
  const facts: Fact[] = [];
  const origin = originOf(subject, path);
  const outerNames = [
    ...ownNames(subject),
    ...namesAlong(subject, path).filter((name) => name !== undefined),
  ];
  let hasNamedField = false;
  visitNamed(part, (_leaf, _inner, names) => (hasNamedField ||= names.some(mentionsCredential)));
  visitNamed(part, (leaf, inner, innerNames) => {
    const text = String(leaf).trim();
    const own =
      kind ??
      (isLongEnough(leaf) ? kindOf(subject, { text, outerNames, innerNames, hasNamedField }) : 'credential');
    for (const form of formsOf(subject.type, [...path, ...inner], leaf))
      facts.push({ text: form, kind: own, origin });
    for (const fact of shapeFacts(leaf, () => origin)) facts.push(fact);
  });
  return facts;
}

function generatedFacts({ type, value }: Subject): Fact[] {
  const made = type.startsWith('random_') ? GENERATED_ATTRIBUTES.map((name) => childAt(value, name)) : [];
  return made.flatMap((text) =>
    typeof text === 'string' && isLongEnough(text) ? { text, kind: 'generated' } : [],
  );
}

/** What to remember of a subject, so that its secrets are hidden wherever they turn up. */
export function factsOf(subject: Subject, schemas = new SensitiveAttributes()): Fact[] {
  const parts: Fact[][] = [generatedFacts(subject)];
  rewrite(subject, schemas, {
    key: (key) => key,
    secret(value, path) {
      parts.push(factsAt(subject, path, value));
      return value;
    },
    leaf(leaf, path, walkInside) {
      parts.push([...shapeFacts(leaf, () => originOf(subject, path))]);
      return walkInside();
    },
  });
  return parts.flat();
}

/** Only for an object of a state. A provider's answer has no marks, so it cannot show that its id is no secret. */
export function cloudIdFacts({ type, value }: Subject): Fact[] {
  const text = CLOUD_TYPE.test(type) ? childAt(value, 'id') : undefined;
  return typeof text === 'string' && isLongEnough(text) && !isPlainValue(text)
    ? [{ text, kind: 'cloud-id' }]
    : [];
}
