import { hasCode } from '#core';
import { lastPlannedRun, modulesOfRun, providersOfRun } from '#features/runs';
import {
  BUILT_IN_PROVIDER,
  parseProviderAddress,
  printModulePath,
  withoutCredentials,
  withoutHost,
} from '#terraform';
import { objectsByType } from './resources.js';
import { listTable, type Column, type Reading } from './table.js';

const SEEN: Readonly<Record<'runId' | 'seenAt', Column>> = {
  runId: ['text', 'The last recorded run whose plan counts, which this is known from'],
  seenAt: ['time', 'When that run began. A plain engine command may have changed it since'],
};

function lastRun({
  reader: { tables, state },
  time,
  proposal,
}: Reading): { runId: string; seenAt: string } | undefined {
  if (proposal) return { runId: proposal.run, seenAt: proposal.time };
  const run = lastPlannedRun(tables, state, time);
  return run && { runId: run.id, seenAt: run.started_at };
}

/** A recorded run tells enough of a state that cannot be read. */
async function objectsIfReadable(view: Reading): Promise<Awaited<ReturnType<typeof objectsByType>>> {
  try {
    return await objectsByType(view);
  } catch (error) {
    if (hasCode(error, 'state_opaque') && lastRun(view)) return new Map();
    throw error;
  }
}

export const providers = listTable({
  name: 'providers',
  description: "Each provider that a state's objects or its last recorded run use",
  columns: {
    source: ['text', 'Such as registry.terraform.io/hashicorp/aws'],
    version: ['text', "The lock file's version; null if no recorded run has shown it"],
    ...SEEN,
  },
  async items(view) {
    const run = lastRun(view);
    const locked = run ? await view.reader.inspect((ledger) => providersOfRun(ledger, run.runId)) : [];
    const configurations = new Set(
      [...(await objectsIfReadable(view)).values()].flat().map(([{ provider }]) => provider),
    );
    const inState = [...configurations].map((text) => {
      const address = parseProviderAddress(text);
      return address?.source ?? address?.type ?? text;
    });
    const known = new Set([BUILT_IN_PROVIDER, ...locked.map(({ source }) => source)].map(withoutHost));
    return [
      ...locked.map((provider) => ({ ...provider, ...run })),
      ...[...new Set(inState)]
        .filter((source) => !known.has(withoutHost(source)))
        .map((source) => ({ source })),
    ];
  },
});

export const modules = listTable({
  name: 'modules',
  description: "Each module call that a state's objects or its last recorded run have",
  columns: {
    address: ['text', 'Such as module.app.module.db, without instance keys'],
    source: ['text', 'As it is written, without credentials; null if no recorded run has shown it'],
    version: [
      'text',
      "The installed version of a registry's module; null for others, and if no recorded run has shown it",
    ],
    versionConstraint: ['text', "The call's version argument"],
    ...SEEN,
  },
  async items(view) {
    const run = lastRun(view);
    const { content: calls, redactor } = await view.reader.open((ledger) =>
      run ? modulesOfRun(ledger, run.runId) : [],
    );
    const inState = new Set<string>();
    for (const [, { module }] of [...(await objectsIfReadable(view)).values()].flat())
      for (let depth = 1; depth <= module.length; depth++)
        inState.add(printModulePath(module.slice(0, depth).map(({ name }) => ({ name }))));
    for (const { address } of calls) inState.delete(address);
    return [
      ...calls.map((call) => ({
        ...call,
        source: call.source && redactor.text(withoutCredentials(call.source)),
        ...run,
      })),
      ...[...inState].map((address) => ({ address })),
    ];
  },
});
