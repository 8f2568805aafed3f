import { blanked, blocksAt, isWellFormed, outlineIfItHas, outlineOf } from './outline.js';

/** The blocks inside `terraform {}` that may hold a password or a passphrase. */
const SETTINGS = new Set(['backend', 'cloud', 'encryption']);

/** The file with those blocks emptied. Every other line keeps its number. */
export function withoutBackendSettings(fileName: string, source: string): string {
  const bodies = blocksAt(outlineOf(fileName, source), 'terraform')
    .flatMap(({ blocks }) => blocks)
    .flatMap(({ type, body }) => (SETTINGS.has(type) ? [body] : []));
  return blanked(source, bodies);
}

/** A file with a syntax error gets the benefit of the doubt, so that the engine comes to report that error. */
export function mayDeclareHttpBackend(fileName: string, source: string): boolean {
  if (!source.includes('backend') || !source.includes('http')) return false;
  return (
    !isWellFormed(fileName, source) ||
    blocksAt(outlineOf(fileName, source), 'terraform', 'backend').some(({ labels }) => labels[0] === 'http')
  );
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
