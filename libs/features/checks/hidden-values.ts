import { REDACTED, type PlanCheck } from '#contract';
import type { StateView } from '#features/query';
import { printFieldPath, visitLeaves } from '#terraform';
import type { CheckText } from './domain/check-text.js';
import type { CheckResult } from './run-on.js';

/** The objects that a check read, and in which something that it names is secret. It cannot judge those. */
export async function hiddenFrom(
  text: CheckText,
  view: StateView,
  { marked }: CheckResult,
): Promise<PlanCheck['hidden']> {
  if (marked.length === 0) return [];
  const [content, addresses] = [await view.open(), new Set(marked)];
  const read = content.placements.filter(({ address }) => addresses.has(address));
  const objects = await content.map(read, ({ address }, shown) => {
    const paths: string[] = [];
    visitLeaves(shown(), (leaf, path) => {
      if (leaf === REDACTED && text.names(path)) paths.push(printFieldPath(path));
    });
    return { address, paths };
  });
  return objects.filter(({ paths }) => paths.length > 0);
}
