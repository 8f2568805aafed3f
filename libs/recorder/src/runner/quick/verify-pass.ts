import { groupBy, messageOf } from '#core';
import { PlanBasis, type Configuration, type Plan, type PlanFile } from '#terraform';
import { contentKey, managedObjects } from '../../tap/attribution/known-objects.js';
import type { SkippedReads } from '../../tap/skipped-reads.js';
import { locationOf, type EngineDiagnostic } from '../engine/messages.js';
import { isWhole, readableState, type Pass } from '../plan-pass.js';

/** What to do with a pass: keep it, plan again with the reads that it needed, or plan again with all. */
export type Verdict =
  { readonly unread: ReadonlySet<string> } | { readonly stale: string } | { readonly obstacle: string };

/** The nodes of the configuration that differ from the last apply's. */
export type EditsIn = (configuration: Configuration, plan: Plan) => Promise<ReadonlySet<string>>;

const RESOURCE_BLOCK = /^(resource|data) "(.+)" "(.+)"$/;

interface Graph {
  readonly basis: PlanBasis;
  /** The plan's addresses of the objects with some content. */
  readonly addressesOf: (key: string) => string[];
}

function graphOf(file: PlanFile | undefined): Graph {
  const previous = readableState(file?.previousState);
  const prior = readableState(file?.priorState, previous);
  if (!file || !previous || !prior) throw new Error('the engine saved no plan that can be read');
  const byContent = groupBy(managedObjects(prior), ({ type, attributes }) => contentKey(type, attributes));
  return {
    basis: new PlanBasis(file, { previous, prior }),
    addressesOf: (key) => byContent.get(key)?.map(({ address }) => address) ?? [],
  };
}

/** A stale value may be what failed the plan. Returns false for an error that is about no resource. */
function addCauseOf(error: EngineDiagnostic, basis: PlanBasis): boolean {
  const [, kind, type, name] = RESOURCE_BLOCK.exec(locationOf(error)?.block ?? '') ?? [];
  if (kind === undefined) return false;
  if (error.address === undefined)
    basis.addResourcesNamed(`${kind === 'data' ? 'data.' : ''}${type}.${name}`);
  else basis.addInstance(error.address);
  return true;
}

/** Returns why it is not known what the plan rests on. */
async function addRest(pass: Pass, basis: PlanBasis, editsIn: EditsIn): Promise<string | undefined> {
  const { plan, diagnostics } = pass;
  if (plan) {
    basis.addRestOf(plan);
    basis.addEdits(await editsIn(basis.configuration, plan));
  }
  if (plan?.actions.length) return 'it invokes actions, and a plan does not say what those depend on';
  if (isWhole(pass)) return undefined;
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const isPlaced = plan && errors.length > 0 && errors.every((error) => addCauseOf(error, basis));
  return isPlaced ? undefined : 'it failed, and it is not known which values that rests on';
}

/** Reads what a pass rests on. Most of that is known, and read, before the engine has shown the plan. */
export async function verifyPass(
  reads: SkippedReads,
  file: PlanFile | undefined,
  shown: Promise<Pass>,
  editsIn: EditsIn,
): Promise<Verdict> {
  if (reads.keys.size === 0) return { unread: new Set() };
  try {
    const { basis, addressesOf } = graphOf(file);
    const isNeeded = (key: string): boolean => {
      const addresses = addressesOf(key);
      return addresses.length === 0 || addresses.some((address) => basis.includes(address));
    };
    const early = await reads.verify(isNeeded);
    const obstacle = await addRest(await shown, basis, editsIn);
    if (early !== undefined) reads.expect(isNeeded);
    else if (obstacle !== undefined) return { obstacle };
    const stale = early ?? (await reads.verify(isNeeded));
    return stale !== undefined
      ? { stale: addressesOf(stale)[0] ?? 'an object' }
      : { unread: new Set([...reads.keys].flatMap(addressesOf)) };
  } catch (error) {
    return { obstacle: `its dependencies could not be worked out: ${messageOf(error)}` };
  }
}
