export type Shape = 'box' | 'rounded' | 'stack' | 'diamond' | 'cylinder';

export interface DrawnNode {
  readonly id: string;
  readonly label: string;
  readonly shape: Shape;
  readonly dashed: boolean;
  readonly highlighted: boolean;
}

export interface Drawing {
  readonly nodes: readonly DrawnNode[];
  readonly edges: readonly { readonly from: string; readonly to: string }[];
}

const HIGHLIGHT_COLOUR = '#c62828';
const DOT_SHAPES: Record<Shape, string> = {
  box: 'box',
  rounded: 'ellipse',
  stack: 'box3d',
  diamond: 'hexagon',
  cylinder: 'cylinder',
};
const MERMAID_SHAPES: Record<Shape, readonly [string, string]> = {
  box: ['[', ']'],
  rounded: ['([', '])'],
  stack: ['[[', ']]'],
  diamond: ['{{', '}}'],
  cylinder: ['[(', ')]'],
};

/** Both formats name nodes by number, so that users' text appears only in quoted labels. */
function edgeLines({ nodes, edges }: Drawing, arrow: string): string[] {
  const numbers = new Map(nodes.map((node, number) => [node.id, number]));
  return edges.map(({ from, to }) => `  n${numbers.get(from)} ${arrow} n${numbers.get(to)}`);
}

export function toDot(drawing: Drawing): string {
  const nodes = drawing.nodes.map(({ label, shape, dashed, highlighted }, number) => {
    // Graphviz reads entities and backslash sequences even in plain labels.
    const text = label
      .replace(/["\\]/g, '\\$&')
      .replace(/[&\p{Cc}]/gu, (found) => `&#${found.codePointAt(0)};`);
    const look = (dashed ? ', style=dashed' : '') + (highlighted ? `, color="${HIGHLIGHT_COLOUR}"` : '');
    return `  n${number} [label="${text}", shape=${DOT_SHAPES[shape]}${look}]`;
  });
  return ['digraph {', '  rankdir=RL', ...nodes, ...edgeLines(drawing, '->'), '}', ''].join('\n');
}

export function toMermaid(drawing: Drawing): string {
  const nodes = drawing.nodes.flatMap(({ label, shape, dashed, highlighted }, number) => {
    // Labels may hold HTML, Markdown, icons and formulas, so all but harmless characters become entities.
    const text = label.replace(/[^\p{L}\p{N} .,/[\]()-]/gu, (found, at: number) =>
      isInnerUnderscore(label, at) ? found : `#${found.codePointAt(0)};`,
    );
    const [open, close] = MERMAID_SHAPES[shape];
    const look = [dashed && 'stroke-dasharray:4', highlighted && `stroke:${HIGHLIGHT_COLOUR}`].filter(
      Boolean,
    );
    return [
      `  n${number}${open}"${text}"${close}`,
      ...(look.length > 0 ? [`  style n${number} ${look.join()}`] : []),
    ];
  });
  return ['flowchart RL', ...nodes, ...edgeLines(drawing, '-->'), ''].join('\n');
}

/** Markdown leaves an underscore inside a word alone, and nearly every address has one. */
function isInnerUnderscore(label: string, at: number): boolean {
  return at > 0 && /^[a-z\d]_[a-z\d]$/i.test(label.slice(at - 1, at + 2));
}
