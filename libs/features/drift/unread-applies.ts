import { readRevisionPair, revisionsOfVersion } from '#features/history';
import { runsOf } from '#features/runs';
import { appliedSince, type Derivation } from '#features/states';
import { isChange, withoutKeys } from '#terraform';
import { isRealDrift } from './changes.js';
import type { Observation } from './domain/events.js';
import { lastCheckedAt } from './findings.js';

const MAX_APPLIES = 20;
/** An apply that changed more than this is taken to have touched everything. */
const MAX_REVISIONS = 2000;

/** Only a recorded run's plan tells its changes from what it took in by its refresh. */
async function changedByPlan({ ledger }: Derivation, run: string | null): Promise<Set<string> | undefined> {
  const json = (await runsOf(ledger).find(run ?? ''))?.head.artifacts['plan-json'];
  return (
    json && new Set((await runsOf(ledger).plan(json)).changes.filter(isChange).map(({ address }) => address))
  );
}

/** The addresses that an apply changed, and the resources that those depend on. Undefined when there are too many. */
async function touchedBy(
  derivation: Derivation,
  version: number,
  run: string | null,
): Promise<Set<string> | undefined> {
  const { tables, ledger, source } = derivation;
  const revisions = revisionsOfVersion(tables, source.state, version, { after: 0, limit: MAX_REVISIONS + 1 });
  if (revisions.length > MAX_REVISIONS) return undefined;
  const changed = await changedByPlan(derivation, run);
  const touched = new Set<string>();
  for (const revision of revisions.filter(({ address }) => changed?.has(address) ?? true)) {
    const { before, after } = await readRevisionPair(tables, ledger, revision);
    for (const address of [revision.address, ...(before?.dependencies ?? []), ...(after?.dependencies ?? [])])
      touched.add(address);
  }
  return touched;
}

/** For each new finding, the last apply that may have caused it. A read-back is a check, so it rules out its own apply. */
export async function unreadApplies(
  derivation: Derivation,
  observed: readonly Observation[],
): Promise<(address: string) => number | undefined> {
  const { tables, source, facts } = derivation;
  const touched = new Map<number, Set<string> | undefined>();
  const causes = new Map<string, number>();
  for (const { address } of observed.filter(isRealDrift)) {
    const since = lastCheckedAt(tables, source.state, address) ?? '';
    for (const { version, run } of appliedSince(tables, source.state, since, facts.version, MAX_APPLIES)) {
      if (!touched.has(version)) touched.set(version, await touchedBy(derivation, version, run));
      if (![address, withoutKeys(address)].some((name) => touched.get(version)?.has(name) ?? true)) continue;
      causes.set(address, version);
      break;
    }
  }
  return (address) => causes.get(address);
}
