import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DoubtFacts } from '#contract';
import { parseProviderAddress, withoutKeys, type PlanFile, type SavedChange } from '#terraform';
import { PlanTags, type PlanExchange } from '../../tap/lookup/plan-tags.js';
import type { ConfiguredInstance } from '../../tap/proxy/connection.js';
import { asksForInit, NeedsInit } from '../directory/init.js';
import type { EngineArguments } from '../engine/arguments.js';
import { readMessage } from '../engine/messages.js';
import { runEngine, type Job } from '../job.js';
import { SavedPlan } from '../saved-plan.js';

/** A change in the probe's plan, with the provider instance that planned it. */
export interface ProbedChange extends PlanExchange {
  readonly change: SavedChange;
  readonly instance: ConfiguredInstance;
  /** False if the provider's configuration waits for the apply, so that it may be talking to a default endpoint. */
  readonly isFullyConfigured: boolean;
}

export interface Probe {
  readonly file: PlanFile | undefined;
  readonly changes: readonly ProbedChange[];
  /** The summary of the engine's first error. */
  readonly error: string | undefined;
}

/**
 * Has the engine configure the providers, as only it can, and calls `use` while they live. It does so with a plan
 * that takes no lock, refreshes nothing and is thrown away.
 */
export async function withProbe(
  job: Job,
  variables: EngineArguments,
  targets: readonly string[],
  use: (probe: Probe) => Promise<void>,
): Promise<void> {
  const path = join(job.janitor.directory, 'probe');
  const tags = new PlanTags();
  let error: string | undefined;
  let needsInit = false;
  const onOutput = (line: string): void => {
    const diagnostic = readMessage(line)?.diagnostic;
    if (diagnostic?.severity !== 'error') return;
    error ??= diagnostic.summary;
    needsInit ||= asksForInit(diagnostic);
  };
  const afterwards = async (instances: ReadonlyMap<number, ConfiguredInstance>): Promise<void> => {
    try {
      job.settings.stop.throwIfAborted();
      if (needsInit) throw new NeedsInit('The directory is not initialised for this configuration.');
      const file = existsSync(path) ? (await SavedPlan.read(path)).contents : undefined;
      const changes = (file?.changes ?? []).flatMap((change) => {
        const exchange = tags.exchangeOf(change.private);
        const instance = exchange && instances.get(exchange.call.origin.connection);
        if (!exchange || !instance) return [];
        return [
          { ...exchange, change, instance, isFullyConfigured: tags.isFullyConfigured(instance.origin) },
        ];
      });
      await use({ file, changes, error });
    } finally {
      rmSync(path, { force: true });
      await tags.closeEphemeralResources();
    }
  };
  const flags = ['-json', '-input=false', '-lock=false', '-refresh=false', `-out=${path}`];
  await runEngine(
    job,
    {
      args: ['plan', ...flags, ...variables.words(), ...targets.map((address) => `-target=${address}`)],
      env: job.dataDirectory ? { TF_DATA_DIR: job.dataDirectory } : {},
      onOutput,
      onError: () => undefined,
    },
    { interceptors: [tags.intercept, job.recording.recorder().interceptLookup], afterwards },
  );
}

/**
 * The change whose provider instance is the one that was sent the create: that at the doubt's address or, in a plan
 * of the whole configuration, any if only one instance has the doubt's provider and alias.
 */
export function changeFor(doubt: DoubtFacts, { changes }: Probe, isWhole: boolean): ProbedChange | undefined {
  const ofProvider = changes.filter(({ change }) => {
    const { source, alias } = parseProviderAddress(change.provider) ?? {};
    // Without the call, the alias is not known.
    return (
      source === doubt.provider &&
      (doubt.call === undefined || alias === (doubt.alias && withoutKeys(doubt.alias)))
    );
  });
  const own = ofProvider.find(
    ({ change }) => change.address === doubt.address && change.deposed === undefined,
  );
  const isOnlyInstance = isWhole && new Set(ofProvider.map(({ instance }) => instance)).size === 1;
  return own ?? (isOnlyInstance ? ofProvider[0] : undefined);
}
