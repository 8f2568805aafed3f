import type { DrawingFormat, GraphNode, GraphView } from './model.js';

type Drawn = Pick<GraphView, 'nodes' | 'edges'>;

const CYCLE_COLOUR = '#c62828';
const SHAPES: Record<GraphNode['kind'], { dot: string; mermaid: readonly [string, string] }> = {
  resource: { dot: 'box', mermaid: ['[', ']'] },
  data: { dot: 'ellipse', mermaid: ['([', '])'] },
  group: { dot: 'box3d', mermaid: ['[[', ']]'] },
  provider: { dot: 'hexagon', mermaid: ['{{', '}}'] },
  state: { dot: 'cylinder', mermaid: ['[(', ')]'] },
};

const isDashed = ({ deposed, tainted }: GraphNode): boolean => deposed !== undefined || tainted === true;

export function drawGraph(view: Drawn, format: DrawingFormat): string {
  return format === 'dot' ? toDot(view) : toMermaid(view);
}

/** Both formats name nodes by number, so that users' text appears only in quoted labels. */
function edgeLines({ nodes, edges }: Drawn, arrow: string): string[] {
  const numbers = new Map(nodes.map((node, number) => [node.id, number]));
  return edges.map(({ from, to }) => `  n${numbers.get(from)} ${arrow} n${numbers.get(to)}`);
}

function toDot(view: Drawn): string {
  const nodes = view.nodes.map((node, number) => {
    const { label, kind, inCycle } = node;
    // Graphviz reads entities and backslash sequences even in plain labels.
    const text = label
      .replace(/["\\]/g, '\\$&')
      .replace(/[&\p{Cc}]/gu, (found) => `&#${found.codePointAt(0)};`);
    const look = (isDashed(node) ? ', style=dashed' : '') + (inCycle ? `, color="${CYCLE_COLOUR}"` : '');
    return `  n${number} [label="${text}", shape=${SHAPES[kind].dot}${look}]`;
  });
  return ['digraph {', '  rankdir=RL', ...nodes, ...edgeLines(view, '->'), '}', ''].join('\n');
}

function toMermaid(view: Drawn): string {
  const nodes = view.nodes.flatMap((node, number) => {
    const { label, kind, inCycle } = node;
    // Labels may hold HTML, Markdown, icons and formulas, so all but harmless characters become entities.
    const text = label.replace(/[^\p{L}\p{N} .,/[\]()-]/gu, (found, at: number) =>
      isInnerUnderscore(label, at) ? found : `#${found.codePointAt(0)};`,
    );
    const [open, close] = SHAPES[kind].mermaid;
    const look = [isDashed(node) && 'stroke-dasharray:4', inCycle && `stroke:${CYCLE_COLOUR}`].filter(
      Boolean,
    );
    return [
      `  n${number}${open}"${text}"${close}`,
      ...(look.length > 0 ? [`  style n${number} ${look.join()}`] : []),
    ];
  });
  return ['flowchart RL', ...nodes, ...edgeLines(view, '-->'), ''].join('\n');
}

/** Markdown leaves an underscore inside a word alone, and nearly every address has one. */
function isInnerUnderscore(label: string, at: number): boolean {
  return at > 0 && /^[a-z\d]_[a-z\d]$/i.test(label.slice(at - 1, at + 2));
}
