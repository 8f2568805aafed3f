import { join, resolve } from 'node:path';
import { from, lastValueFrom, mergeMap, toArray } from 'rxjs';
import { messageOf } from '#core';
import type { UnitDependency } from '#recording';
import { notify, type RunSettings } from '../settings.js';
import { dependencyState, type Surroundings } from './dependency-state.js';
import { CACHE, type Copy } from './layout.js';
import { renderOwn, variablesOf, type RenderedUnit } from './render.js';
import { NAMING_VARIABLES } from './shared-variables.js';

const RENDERS_AT_ONCE = 4;
const EXPOSED = 'Sensitive outputs that are passed as inputs may be shown.';

function surroundingsOf(
  { env, ledger }: RunSettings,
  unit: string,
  copy: Copy,
  own: RenderedUnit,
): Surroundings {
  const added = [...NAMING_VARIABLES, ...Object.keys(variablesOf(own))];
  return {
    ledger,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !added.includes(name))),
    downloads: own.download_dir || copy.downloads === join(unit, CACHE) ? undefined : copy.downloads,
  };
}

async function warnIfNotMirrored(settings: RunSettings, { name, location }: UnitDependency): Promise<void> {
  // The token may not see it, which says nothing about whether it is there.
  if (location === undefined || (await settings.ledger.client.mirrors.find(location).catch(() => true)))
    return;
  notify(
    settings,
    `Warning: dependency "${name}" reads ${location}, of which the ledger has no copy. ${EXPOSED} ` +
      'Record a plan of that unit, or run "tfledger mirror".',
  );
}

/** The states whose outputs a unit reads. Undefined if Terragrunt cannot say. What is not known is said. */
export async function dependenciesOf(
  settings: RunSettings,
  unit: string,
  copy: Copy,
): Promise<UnitDependency[] | undefined> {
  const own = await renderOwn(unit, settings.env).catch((error: unknown) =>
    notify(
      settings,
      `Warning: this unit's dependencies are not known, because ${messageOf(error)}. ${EXPOSED}`,
    ),
  );
  if (!own) return undefined;
  const around = surroundingsOf(settings, unit, copy, own);
  const resolveBlock = async (name: string, path: string): Promise<UnitDependency[]> => {
    try {
      const dependency = { name, ...(await dependencyState(resolve(unit, path), around)) };
      await warnIfNotMirrored(settings, dependency);
      return [dependency];
    } catch (error) {
      notify(settings, `Warning: dependency "${name}" gets no link, because ${messageOf(error)}. ${EXPOSED}`);
      return [];
    }
  };
  // The others, like a `dependencies` block, only put the units in order.
  const reading = Object.entries(own.dependency ?? {}).filter(
    ([, { enabled, skip }]) => enabled !== false && !skip,
  );
  const found = await lastValueFrom(
    from(reading).pipe(
      mergeMap(([name, block]) => resolveBlock(name, block.config_path ?? ''), RENDERS_AT_ONCE),
      toArray(),
    ),
  );
  return found.flat().sort((a, b) => a.name.localeCompare(b.name));
}
