import { counted } from '../../ui/format.js';
import type { Branch } from './tree.js';

/** The two lines of a box. A name goes above its type, which keeps boxes narrow. */
export function captionOf({ kind, label, nodes, children }: Branch): { title: string; detail: string } {
  const isBlock = kind === 'resource' || kind === 'data' || kind === 'instances';
  const [, type, name = label] = (isBlock && /^((?:data\.)?[^.]+)\.(.*)$/s.exec(label)) || [];
  const size =
    children.length > 0 &&
    (type ? `${nodes.length.toLocaleString('en')} × ${type}` : counted(nodes.length, 'object'));
  return { title: name, detail: size || (type ?? kind) };
}
