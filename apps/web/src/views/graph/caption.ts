import { counted } from '../../ui/format.js';
import type { Branch } from './tree.js';

/** The two lines of a box. A name goes above its type or folder, which keeps boxes narrow. */
export function captionOf({ kind, label, nodes, children }: Branch): { title: string; detail: string } {
  const slash = kind === 'state' ? label.lastIndexOf('/') : -1;
  if (slash > 0) return { title: label.slice(slash + 1), detail: `state in ${label.slice(0, slash)}` };
  const isBlock = kind === 'resource' || kind === 'data' || kind === 'instances';
  const [, type, name = label] = (isBlock && /^((?:data\.)?[^.]+)\.(.*)$/s.exec(label)) || [];
  const size =
    children.length > 0 &&
    (type ? `${nodes.length.toLocaleString('en')} × ${type}` : counted(nodes.length, 'object'));
  return { title: name, detail: size || (type ?? kind) };
}
