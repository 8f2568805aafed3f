import { ExactNumber, isJsonObject } from '#core';
import {
  childAt,
  embeddedJson,
  isPluginObject,
  type Attribute,
  type Block,
  type PluginObject,
  type PluginValue,
} from '#terraform';

const MAX_GUESSES = 24;
const MAX_JOINED_TEXTS = 4;
const SEPARATORS = ['/', ':'];
const POSSIBLE_ID = /^[^\n\r]{1,256}$/;
const NAMING = /(^|_)(id|name)$/i;

/** The value of a block in which nothing is set, as the engine sends it. */
export function blankOf({ attributes }: Block): PluginObject {
  return Object.fromEntries([...attributes].map(([name, attribute]) => [name, blankAttribute(attribute)]));
}

function blankAttribute({ isBlock, nested, type }: Attribute): PluginValue {
  if (!isBlock || nested?.nesting === 'single' || type === 'dynamic') return null;
  return nested?.nesting === 'map' ? {} : [];
}

function textAt(value: PluginValue, name: string): string | undefined {
  const found = childAt(value, name);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

/** A list of one block is how older providers spell an object. */
function onlyBlock(value: PluginValue | undefined): PluginObject | undefined {
  const [only] = Array.isArray(value) ? (value.length === 1 ? value : []) : [value];
  return isPluginObject(only) ? only : undefined;
}

/**
 * The arguments of an identity, a list or a data source, from the texts of the same name. A required `role_name`
 * or `role_id` may also be the `role` that was sent. Undefined if one that is required cannot be given.
 */
export function argumentsFrom(block: Block, sent: PluginValue): PluginObject | undefined {
  const given = blankOf(block);
  for (const [name, { type, required, optional, nested }] of block.attributes) {
    const inner = nested && nested.nesting !== 'map' ? onlyBlock(childAt(sent, name)) : undefined;
    if (nested && inner) {
      const filled = argumentsFrom(nested.block, inner);
      if (filled) given[name] = nested.nesting === 'single' ? filled : [filled];
    } else if (type === 'string' && (required || optional)) {
      given[name] = textAt(sent, name) ?? (required ? textAt(sent, name.replace(NAMING, '')) : null) ?? null;
    }
    if (required && given[name] === null) return undefined;
  }
  return given;
}

/** The texts that may be part of an import id, those called a name or an id first. */
function namingTexts(block: Block, value: PluginValue, isSecret: (text: string) => boolean): string[] {
  const texts = [...block.attributes].flatMap(([name, { nested }]): [string, string][] => {
    const inner = nested && name !== 'timeouts' ? onlyBlock(childAt(value, name)) : undefined;
    if (nested && inner) return namingTexts(nested.block, inner, isSecret).map((text) => ['', text]);
    const text = textAt(value, name);
    const document = text === undefined ? undefined : embeddedJson(text);
    if (document === undefined) return text === undefined || isSecret(text) ? [] : [[name, text]];
    // One secret makes a whole document sensitive, but the engine prints its id all the same.
    const naming = text !== undefined && isSecret(text) ? /^id$/i : /^(id|name)$/i;
    return Object.entries(isJsonObject(document) ? document : {}).flatMap(([key, member]) =>
      naming.test(key) &&
      (typeof member === 'string' || typeof member === 'number' || member instanceof ExactNumber)
        ? [[key, String(member)]]
        : [],
    );
  });
  return texts
    .filter(([, text]) => POSSIBLE_ID.test(text))
    .sort(([a], [b]) => Number(NAMING.test(b)) - Number(NAMING.test(a)))
    .map(([, text]) => text);
}

/** Import ids have no schema. Most are one of the configured texts, or two joined. Secrets are never tried, except the id in a JSON document. */
export function importGuesses(
  block: Block,
  config: PluginValue,
  isSecret: (text: string) => boolean,
): string[] {
  const texts = [...new Set(namingTexts(block, config, isSecret))];
  const parts = texts.slice(0, MAX_JOINED_TEXTS);
  const pairs = SEPARATORS.flatMap((separator) =>
    parts.flatMap((last) => parts.filter((first) => first !== last).map((first) => first + separator + last)),
  );
  return [...parts, ...pairs, ...texts.slice(MAX_JOINED_TEXTS)].slice(0, MAX_GUESSES);
}
