import type { Backend } from '../backend/location.js';
import {
  blanked,
  blocksAt,
  isWellFormed,
  outlineIfItHas,
  outlineOf,
  traversalsIn,
  type OutlineBlock,
} from './outline.js';

/** The blocks inside `terraform {}` that may hold a password or a passphrase. */
const SETTINGS = new Set(['backend', 'cloud', 'encryption']);

/** The file with those blocks emptied. Every other line keeps its number. */
export function withoutBackendSettings(fileName: string, source: string): string {
  const bodies = blocksAt(outlineOf(fileName, source), 'terraform')
    .flatMap(({ blocks }) => blocks)
    .flatMap(({ type, body }) => (SETTINGS.has(type) ? [body] : []));
  return blanked(source, bodies);
}

/**
 * The file's backends, with the settings that are plain strings. A file with a syntax error that may be for the http
 * backend gets the benefit of the doubt, so that the engine comes to report that error.
 */
export function declaredBackends(fileName: string, source: string): Backend[] {
  if (!/backend|cloud|\\u/.test(source)) return [];
  if (!isWellFormed(fileName, source))
    return source.includes('backend') ? [{ type: source.includes('http') ? 'http' : '', config: {} }] : [];
  return backendBlocks(outlineOf(fileName, source)).map(({ type, labels, attributes }) => ({
    type: labels[0] ?? type,
    config: Object.fromEntries(
      [...attributes].flatMap(([name, [token, more]]) =>
        token?.kind === 'string' && !more ? [[name, token.text]] : [],
      ),
    ),
  }));
}

/** Whether a backend block refers to a variable or a local, as only OpenTofu allows. */
export function backendUsesVariables(fileName: string, source: string): boolean {
  const refers = ({ attributes, blocks }: OutlineBlock): boolean =>
    [...attributes.values()].some((tokens) => traversalsIn(tokens).length > 0) || blocks.some(refers);
  return backendBlocks(outlineIfItHas('backend', fileName, source)).some(refers);
}

function backendBlocks(file: OutlineBlock): OutlineBlock[] {
  return ['backend', 'cloud'].flatMap((type) => blocksAt(file, 'terraform', type));
}

/** The types of the blocks in OpenTofu's `encryption` block, such as `key_provider` and `state`. */
export function encryptionBlocks(fileName: string, source: string): string[] {
  const settings = blocksAt(outlineIfItHas('encryption', fileName, source), 'terraform', 'encryption');
  return settings.flatMap(({ blocks }) => blocks.map(({ type }) => type));
}

/** The same for TF_ENCRYPTION, which holds that block's body in either syntax. */
export function encryptionBlocksInVariable(text: string): string[] {
  const fileName = text.trimStart().startsWith('{') ? '.json' : '';
  if (!isWellFormed(fileName, text)) return [];
  return outlineOf(fileName, text, 'encryption').blocks.map(({ type }) => type);
}
