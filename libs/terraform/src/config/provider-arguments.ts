import { stringifyJson } from '#core';
import { blocksAt, outlineOf } from './outline.js';

export interface ProviderArgument {
  /** The provider's local name. */
  readonly provider: string;
  readonly alias?: string | undefined;
  readonly name: string;
  readonly value: string;
}

const OVERRIDE_FILE = /(^|_)override\.(tf|tofu)(\.json)?$/;

const asTemplate = (value: string): string => value.replace(/([$%])\{/g, '$1$1{');

/** Undefined when the file lacks the provider's block. */
function withArgument(fileName: string, source: string, argument: ProviderArgument): string | undefined {
  const { body } =
    blocksAt(outlineOf(fileName, source), 'provider').find(
      ({ labels, attributes }) =>
        labels[0] === argument.provider && attributes.get('alias')?.[0]?.text === argument.alias,
    ) ?? {};
  if (!body) return undefined;
  const [settings, value] = [source.slice(body.start, body.end), JSON.stringify(asTemplate(argument.value))];
  // A native block may stand on one line, and then takes only one argument.
  const inside = fileName.endsWith('.json')
    ? `${settings}${settings.trim() && ','}${JSON.stringify(argument.name)}: ${value}`
    : `\n${settings}\n${argument.name} = ${value}\n`;
  return source.slice(0, body.start) + inside + source.slice(body.end);
}

/** A module's files with the argument in its provider block. An override file cannot supply a required one. */
export function withProviderArgument(
  files: ReadonlyMap<string, string>,
  argument: ProviderArgument,
): Map<string, string> {
  for (const [name, source] of files) {
    if (OVERRIDE_FILE.test(name)) continue;
    const edited = withArgument(name, source, argument);
    if (edited !== undefined) return new Map(files).set(name, edited);
  }
  const implied = { provider: { [argument.provider]: { [argument.name]: asTemplate(argument.value) } } };
  return new Map(files).set(`tfledger.${argument.provider}.tf.json`, stringifyJson(implied));
}
