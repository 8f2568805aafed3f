import type { FieldPath, PathStep } from '../values/field-path.js';
import type { ModuleSources } from './configuration.js';
import type { HclToken } from './hcl-tokens.js';
import { blocksAt, isSymbol, outlineIfItHas } from './outline.js';

function pathsIn(tokens: readonly HclToken[]): FieldPath[] {
  const words = tokens.filter(({ kind }) => kind !== 'newline');
  if (words.every((token) => token.text === 'all' || isSymbol(token, '(') || isSymbol(token, ')')))
    return words.length > 0 ? [[]] : [];
  const paths: PathStep[][] = [];
  words.forEach(({ kind, text }, at) => {
    if (kind === 'symbol') return;
    const step = kind === 'number' ? Number(text) : text;
    const continues = isSymbol(words[at - 1], '.') || (isSymbol(words[at - 1], '[') && at > 1);
    if (continues) paths.at(-1)?.push(step);
    else paths.push([step]);
  });
  return paths;
}

/** The `ignore_changes` of each resource block, by its address without keys. `all` is the empty path. */
export function ignoredChanges(modules: ModuleSources): { address: string; paths: FieldPath[] }[] {
  return [...modules].flatMap(([module, files]) => {
    const prefix = module === '' ? '' : `module.${module.replaceAll('.', '.module.')}.`;
    const resources = [...files].flatMap(([name, source]) =>
      blocksAt(outlineIfItHas('ignore_changes', name, source), 'resource'),
    );
    return resources.flatMap((resource) => {
      const paths = blocksAt(resource, 'lifecycle').flatMap(({ attributes }) =>
        pathsIn(attributes.get('ignore_changes') ?? []),
      );
      return paths.length > 0 ? { address: prefix + resource.labels.join('.'), paths } : [];
    });
  });
}
