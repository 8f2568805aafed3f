import type { AttributesDescribed } from '#recording';
import { ANY_KEY, ignoredChanges, printFieldPath, type Block, type PathPattern, type Plan } from '#terraform';
import type { Job } from '../job.js';
import { SavedPlan } from '../saved-plan.js';

/** Some schemas nest thousands of blocks. What lies past these bounds is judged as if it could be configured. */
const MAX_DEPTH = 4;
const MAX_PATHS = 200;

function computedOnlyIn({ attributes }: Block, path: PathPattern = []): PathPattern[] {
  return [...attributes].flatMap(([name, { computed, optional, nested }]) => {
    if (computed && !optional) return [[...path, name]];
    if (!nested || path.filter((step) => step !== ANY_KEY).length + 1 >= MAX_DEPTH) return [];
    return computedOnlyIn(
      nested.block,
      nested.nesting === 'single' ? [...path, name] : [...path, name, ANY_KEY],
    );
  });
}

/** What the server needs, and cannot know, to tell harmless drift from real. */
export function describeAttributes(
  { providers }: Job,
  file: SavedPlan,
  { prior }: Plan,
): Omit<AttributesDescribed, 'at'> {
  const managed = new Set(prior.filter(({ mode }) => mode === 'managed').map(({ type }) => type));
  const types = [...managed].flatMap((type) => {
    const schema = providers.map((provider) => provider.schema.find('resource', type)).find(Boolean);
    if (!schema) return [];
    const defaulted = [...schema.attributes].filter(
      ([, { computed, optional, isBlock }]) => isBlock ?? (computed && optional),
    );
    return {
      type,
      computedOnly: computedOnlyIn(schema).slice(0, MAX_PATHS).map(printFieldPath),
      defaulted: defaulted.map(([name]) => name),
    };
  });
  const ignored = managed.size > 0 && file.contents ? ignoredChanges(file.contents.modules) : [];
  return {
    type: 'AttributesDescribed',
    types,
    ignored: ignored.map(({ address, paths }) => ({ address, paths: paths.map(printFieldPath) })),
  };
}
