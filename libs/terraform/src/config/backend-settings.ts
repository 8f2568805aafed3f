import { parseJson } from '#core';
import { outlineOf, type OutlineBlock } from './outline.js';

/** The blocks inside `terraform {}` that may hold a password or a passphrase, and how many labels each has. */
const SETTINGS = new Map([
  ['backend', 1],
  ['cloud', 0],
  ['encryption', 0],
]);

const JSON_STRING_OR_BRACE = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g;

type Body = OutlineBlock['body'];

/** The file with those blocks emptied. Every other line keeps its number. */
export function withoutBackendSettings(fileName: string, source: string): string {
  const bodies = fileName.endsWith('.json') ? jsonBodies(source) : nativeBodies(fileName, source);
  return bodies.reduceRight(
    (text, { start, end }) =>
      text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, '') + text.slice(end),
    source,
  );
}

function nativeBodies(fileName: string, source: string): Body[] {
  return outlineOf(fileName, source)
    .blocks.flatMap((block) => (block.type === 'terraform' ? block.blocks : []))
    .flatMap(({ type, body }) => (SETTINGS.has(type) ? [body] : []));
}

/** Found in the text, because the engine reads every repeat of a key and a parsed value has only the last. */
function jsonBodies(source: string): Body[] {
  // Refuses what is not JSON, on which the scan below means nothing.
  parseJson(source);
  const bodies: Body[] = [];
  const open: { start: number; key: string }[] = [];
  for (const { 0: token, 1: quoted = '', 2: colon, index } of source.matchAll(JSON_STRING_OR_BRACE)) {
    const innermost = open.at(-1);
    if (token === '{') open.push({ start: index + 1, key: '' });
    else if (innermost && colon) innermost.key = JSON.parse(quoted) as string;
    else if (innermost && token === '}') {
      open.pop();
      const [file, terraform] = open;
      if (file?.key === 'terraform' && SETTINGS.get(terraform?.key ?? '') === open.length - 2)
        bodies.push({ start: innermost.start, end: index });
    }
  }
  return bodies;
}
