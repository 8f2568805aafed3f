import { counted } from '../../ui/format.js';
import type { Branch } from './tree.js';

/** The two lines of a box. A name goes above its type, which keeps boxes narrow. */
export function captionOf({ kind, label, nodes, children }: Branch): { title: string; detail: string } {
  if (children.length > 0) return { title: label, detail: counted(nodes.length, 'object') };
  const [, type, name] =
    ((kind === 'resource' || kind === 'data') && /^((?:data\.)?[^.]+)\.(.*)$/s.exec(label)) || [];
  return { title: name ?? label, detail: type ?? kind };
}
