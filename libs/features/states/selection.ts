import { didYouMean, LedgerError } from '#core';
import { enclosingTargets, parseAddress, parseTarget, selects } from '#terraform';
import { isOutput, type Placement } from './entries.js';

/** Tells whether an object is selected by any of the targets. With none, all are. */
export function selector(targets: readonly string[] = []): (object: Placement) => boolean {
  if (targets.length === 0) return () => true;
  const parsed = targets.map(parseTarget);
  return (object) => {
    if (isOutput(object)) return targets.includes(object.address);
    const candidate = { ...object, address: parseAddress(object.address) };
    return parsed.some((target) => selects(target, candidate));
  };
}

/** For SQL, which asks about one target for row after row. Text that is not an object's address matches only itself. */
export function addressMatcher(): (target: string, address: unknown) => number {
  let last: { target: string; matches: (object: Placement) => boolean } | undefined;
  return (target, address) => {
    if (typeof address !== 'string') return 0;
    if (last?.target !== target) last = { target, matches: selector([target]) };
    try {
      return Number(last.matches({ address, tainted: false, provider: '' }));
    } catch {
      return Number(address === target);
    }
  };
}

/** The objects that the targets select. A target that selects nothing is a mistake, and fails. */
export function selectObjects<Item extends Placement>(
  objects: readonly Item[],
  targets: readonly string[] = [],
): Item[] {
  const selected = objects.filter(selector(targets));
  const missed = targets.find((target) => !selected.some(selector([target])));
  if (missed === undefined) return selected;
  const addresses = objects.flatMap((object) =>
    isOutput(object) ? object.address : enclosingTargets(object.address),
  );
  throw new LedgerError('not-found', 'unknown_address', `Nothing matches ${missed}.`, {
    remedy: didYouMean(missed, addresses, 'List the addresses with: tfledger resources'),
  });
}
