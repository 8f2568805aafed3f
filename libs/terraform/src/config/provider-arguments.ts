import { isJsonObject, parseJson, stringifyJson, type JsonValue } from '#core';
import { childAt } from '../values/field-path.js';
import { outlineOf } from './outline.js';

export interface ProviderArgument {
  /** The provider's local name. */
  readonly provider: string;
  readonly alias?: string | undefined;
  readonly name: string;
  readonly value: string;
}

const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;

const asTemplate = (value: string): string => value.replace(/([$%])\{/g, '$1$1{');
/** JSON may give a list wherever it gives one block. */
const each = (value: JsonValue | undefined): JsonValue[] => (value === undefined ? [] : [value].flat());

function addedInJson(source: string, { provider, alias, name, value }: ProviderArgument): string | undefined {
  const file = parseJson(source);
  const block = each(childAt(file, 'provider'))
    .flatMap((named) => each(childAt(named, provider)))
    .filter(isJsonObject)
    .find((candidate) => candidate.alias === alias);
  return block && Object.assign(block, { [name]: asTemplate(value) }) && stringifyJson(file);
}

function addedInHcl(fileName: string, source: string, argument: ProviderArgument): string | undefined {
  const { body } =
    outlineOf(fileName, source).blocks.find(
      ({ type, labels, attributes }) =>
        type === 'provider' &&
        labels[0] === argument.provider &&
        attributes.get('alias')?.[0]?.text === argument.alias,
    ) ?? {};
  if (!body) return undefined;
  // The block may stand on one line.
  const inside = `\n${source.slice(body.start, body.end)}\n${argument.name} = ${JSON.stringify(asTemplate(argument.value))}\n`;
  return source.slice(0, body.start) + inside + source.slice(body.end);
}

/** A module's files with the argument in its provider block. An override file cannot supply a required one. */
export function withProviderArgument(
  files: ReadonlyMap<string, string>,
  argument: ProviderArgument,
): Map<string, string> {
  for (const [name, source] of files) {
    if (OVERRIDE_FILE.test(name)) continue;
    const edited = name.endsWith('.json')
      ? addedInJson(source, argument)
      : addedInHcl(name, source, argument);
    if (edited !== undefined) return new Map(files).set(name, edited);
  }
  const implied = { provider: { [argument.provider]: { [argument.name]: asTemplate(argument.value) } } };
  return new Map(files).set(`tfledger.${argument.provider}.tf.json`, stringifyJson(implied));
}
