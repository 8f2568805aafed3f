import { blanked, blocksAt, outlineIfItHas } from './outline.js';

/** In JSON a comment takes their place, which spares moving a comma. */
const JSON_COMMENT = '"//": null';

/** The file without its provisioner blocks. Every other line keeps its number. */
export function withoutProvisioners(fileName: string, source: string): string {
  const ranges = outlineIfItHas('provisioner', fileName, source)
    .blocks.filter(({ type }) => type === 'resource' || type === 'removed')
    .flatMap((block) => blocksAt(block, 'provisioner').map(({ whole }) => whole));
  return blanked(source, ranges, fileName.endsWith('.json') ? JSON_COMMENT : '');
}
