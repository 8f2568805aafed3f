import { blocksAt, outlineIfItHas, outlineOf, traversalsIn, type OutlineBlock } from './outline.js';

function refersToWorkspace({ type, attributes, blocks }: OutlineBlock): boolean {
  // In JSON these look like templates, but the engine takes them as they stand.
  const literal = type === 'variable' ? ['description', 'default'] : type === 'output' ? ['description'] : [];
  const traversals = [...attributes].flatMap(([name, tokens]) =>
    literal.includes(name) ? [] : traversalsIn(tokens),
  );
  return (
    traversals.some(([root, name]) => (root === 'terraform' || root === 'tofu') && name === 'workspace') ||
    blocks.some(refersToWorkspace)
  );
}

/** Whether an expression in the file reads `terraform.workspace` or `tofu.workspace`. */
export function usesWorkspaceName(fileName: string, source: string): boolean {
  return refersToWorkspace(outlineIfItHas('workspace', fileName, source));
}

/** The names of a file's `module` blocks. */
export function moduleCalls(fileName: string, source: string): string[] {
  return blocksAt(outlineOf(fileName, source), 'module').flatMap(({ labels }) => labels);
}
