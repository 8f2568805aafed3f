import {
  DEFAULT_WORKSPACE,
  DEFAULT_WORKSPACE_PREFIX,
  LOCAL_STATE_FILE,
  LOCAL_WORKSPACES,
  nameOfKey,
} from '#terraform';

/** The folders that hold workspaces, each with its slash. The longest is first, as one may lie in another. */
export function workspaceRoots(prefixes: readonly string[] = []): string[] {
  const roots = [DEFAULT_WORKSPACE_PREFIX, ...prefixes].map((prefix) => `${prefix.replace(/\/+$/, '')}/`);
  return [...new Set(roots)].sort((a, b) => b.length - a.length);
}

/** The backend's `key`, and the workspace, that lead to an object. */
export function splitWorkspace(object: string, roots: readonly string[]): { key: string; workspace: string } {
  for (const root of roots.filter((one) => object.startsWith(one))) {
    const [, workspace, key] = /^([^/]+)\/(.+)$/s.exec(object.slice(root.length)) ?? [];
    if (workspace && key) return { key, workspace };
  }
  return { key: object, workspace: DEFAULT_WORKSPACE };
}

export function nameOfObject(object: string, roots: readonly string[]): string {
  const { key, workspace } = splitWorkspace(object, roots);
  return nameOfKey(key, workspace);
}

/** `path` is relative to the mirrored directory, whose own state is called `directoryName`. */
export function nameOfFile(path: string, directoryName: string, roots: readonly string[]): string {
  const parts = path.split('/');
  const isOfLocalWorkspace = parts.at(-3) === LOCAL_WORKSPACES;
  const { key, workspace } = isOfLocalWorkspace
    ? { key: parts.toSpliced(-3, 2).join('/'), workspace: parts.at(-2) ?? DEFAULT_WORKSPACE }
    : splitWorkspace(path, roots);
  return nameOfKey(key === LOCAL_STATE_FILE ? `${directoryName}/${key}` : key, workspace);
}
