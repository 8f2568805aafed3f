import { didYouMean, LedgerError, nearest } from '#core';
import { quoted, ruleError, type Located } from '#rules-file';
import {
  ANY_KEY,
  childType,
  printFieldPath,
  type PathPattern,
  type ProviderSchema,
  type Schema,
  type SchemaKind,
  type ValueType,
} from '#terraform';
import type { ResourceRule, Rules, Selector } from './rules.js';

const isScalar = (type: ValueType): boolean => typeof type === 'string';
const kindOf = (type: ValueType): string => (typeof type === 'string' ? type : type[0]);
const described = (type: ValueType): string => (type[0] === 'object' ? 'an object' : `a ${kindOf(type)}`);

/** Why a step cannot be taken from a value of this type, and what to write. */
function explainBadStep(type: ValueType, path: PathPattern, position: number): [string, string] {
  const [before, step, after] = [path.slice(0, position), path[position], path.slice(position + 1)];
  const [parent, rest] = [printFieldPath(before), printFieldPath(path.slice(position))];
  if (typeof type === 'string') return [`${parent} is ${described(type)}`, `Write ${parent}.`];
  if (type[0] === 'object' && typeof step === 'string') {
    const names = Object.keys(type[1]);
    return [
      `there is no attribute ${step}${parent && ` in ${parent}`}`,
      didYouMean(step, names, `It has ${names.join(', ')}.`),
    ];
  }
  const cause = `${parent || 'the resource'} is ${described(type)}`;
  if (type[0] === 'object')
    return [
      cause,
      position > 0 ? `Write ${printFieldPath([...before, ...after])}.` : 'Begin with an attribute.',
    ];
  if (type[0] === 'map') return [cause, 'Put the key in double quotes.'];
  const tail = typeof step === 'string' ? rest : printFieldPath(after);
  const index = type[0] === 'set' ? '[*]' : '[0]';
  return [cause, `Write ${parent}${index}${/^[^[]/.test(tail) ? '.' : ''}${tail}.`];
}

function stepInto(type: ValueType, step: PathPattern[number]): ValueType | undefined {
  // What is inside JSON text or a dynamic value is known only once there is one.
  if (type === 'string' || type === 'dynamic') return 'dynamic';
  if (step !== ANY_KEY) return type[0] === 'set' ? undefined : childType(type, step);
  if (typeof type === 'string' || type[0] === 'object') return undefined;
  return type[0] === 'tuple' ? 'dynamic' : type[1];
}

function typeAt(
  root: ValueType,
  { value: path, text, place }: Located<PathPattern>,
  owner: string,
): ValueType {
  return path.reduce((type: ValueType, step, position) => {
    const child = stepInto(type, step);
    if (child) return child;
    const [cause, remedy] = explainBadStep(type, path, position);
    throw ruleError(place, `${quoted(text)} is not a path of ${owner}: ${cause}.`, remedy);
  }, root);
}

function checkPaths(rule: ResourceRule, name: string, schema: Schema): void {
  const refuse = ({ text, place }: Located<PathPattern>, what: string, remedy: string): never => {
    throw ruleError(place, `${quoted(text)} of ${name} is ${what}.`, remedy);
  };
  const resolve = (path: Located<PathPattern>): ValueType => {
    if (schema.attributes.get(String(path.value[0]))?.writeOnly) {
      refuse(path, 'write-only in the provider, so no read returns it', 'Remove it from the rule.');
    }
    return typeAt(schema.type, path, name);
  };
  for (const { path, placeholder } of rule.writeOnly) {
    const type = resolve(path);
    if (placeholder !== undefined && !isScalar(type)) {
      refuse(
        path,
        `${described(type)}, which cannot equal a placeholder`,
        'Name a value inside it; [*] stands for every item.',
      );
    }
  }
  for (const { path, key } of rule.unordered) {
    const type = resolve(path);
    if (!['list', 'tuple', 'string', 'dynamic'].includes(kindOf(type))) {
      refuse(path, `${described(type)}, which has no order`, 'Name a list, or remove it from the rule.');
    }
    if (key) typeAt(stepInto(type, 0) ?? 'dynamic', key, `an item of ${path.text}`);
  }
  for (const path of rule.ignoreDrift) resolve(path);
  for (const { path } of rule.waitFor?.fields ?? []) {
    const type = resolve(path);
    if (!isScalar(type))
      refuse(
        path,
        `${described(type)}, which no pattern can match`,
        'Name a string, number or bool inside it.',
      );
  }
}

function typesOf({ types, targets }: Selector): Located<string>[] {
  const ofTargets = targets.flatMap((target) =>
    target.value.resource ? [{ ...target, value: target.value.resource.type }] : [],
  );
  return [...types, ...ofTargets];
}

/** Two providers may have a type of one name, as a fork and its original do. */
function schemasOf(
  { value, place }: Located<string>,
  providers: readonly ProviderSchema[],
  kinds: SchemaKind[],
): Schema[] {
  const schemas = providers.flatMap((provider) => kinds.flatMap((kind) => provider.find(kind, value) ?? []));
  if (schemas.length > 0) return schemas;
  const known = providers.flatMap((provider) => kinds.flatMap((kind) => provider.types(kind)));
  const message = `${quoted(value)} is not a resource type of this configuration's providers.`;
  if (nearest(value, known).length > 0) throw ruleError(place, message, didYouMean(value, known, ''));
  // The runner answers this code with `init`, since the provider may just have been added.
  throw new LedgerError('invalid', 'provider_missing', `${place}: ${message}`, {
    remedy:
      'Rules reach only installed providers, and not the built-in terraform_data. Remove it from the rule.',
  });
}

/** Refuses a rule whose type or path the providers do not have. */
export function checkAgainstSchemas(rules: Rules, providers: readonly ProviderSchema[]): void {
  for (const type of rules.retry.flatMap(typesOf)) schemasOf(type, providers, ['resource', 'data']);
  for (const rule of rules.resources) {
    for (const type of typesOf(rule)) {
      for (const schema of schemasOf(type, providers, ['resource'])) checkPaths(rule, type.value, schema);
    }
  }
}
