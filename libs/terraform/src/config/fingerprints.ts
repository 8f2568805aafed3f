import type { PlanVariable } from '../plan/plan.js';
import { canonicalJson } from '../values/canonical.js';
import type { Configuration } from './configuration.js';

/**
 * A fingerprint for each node of a configuration, by which an edit is found. A variable of the root module counts by its
 * value, unless it is sensitive: those are mostly credentials, which change from run to run.
 */
export function fingerprintsOf(
  configuration: Configuration,
  variables: readonly PlanVariable[],
  fingerprint: (text: string) => string,
): Map<string, string> {
  const texts = configuration.sources;
  for (const { name, value, sensitive } of variables)
    texts.set(`var.${name}`, sensitive ? '' : canonicalJson(value));
  return new Map([...texts].map(([node, text]) => [node, fingerprint(`${node} ${text}`)]));
}

/** The nodes that were added, changed or removed. */
export function editedNodes(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): Set<string> {
  return new Set([...before.keys(), ...after.keys()].filter((node) => before.get(node) !== after.get(node)));
}
