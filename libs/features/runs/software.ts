import type { RunContext } from '#recording';
import type { Ledger } from '#store';
import { PlanFile, type ModuleCall } from '#terraform';
import { runStream, type RunEvent } from './domain/events.js';
import { runsOf } from './run-streams.js';

/** The providers of the lock file that a run planned with. */
export async function providersOfRun(
  { journal, vaults }: Ledger,
  id: string,
): Promise<RunContext['providers']> {
  for await (const event of journal.read<RunEvent>(runStream(id)))
    if (event.type === 'RunStarted') return (await vaults.getJson<RunContext>(event.data.context)).providers;
  return [];
}

/** The module calls of a run's plan, each with the version that was installed, if it is from a registry. */
export async function modulesOfRun(
  ledger: Ledger,
  id: string,
): Promise<(ModuleCall & { version?: string })[]> {
  const runs = runsOf(ledger);
  const { 'plan-json': json, 'plan-file': file } = (await runs.load(id)).head.artifacts;
  const calls = json ? (await runs.plan(json)).moduleCalls : [];
  const versions =
    file && calls.length > 0 ? PlanFile.open(await ledger.vaults.get(file)).moduleVersions : undefined;
  return calls.map((call) => ({ ...call, version: versions?.get(call.address) }));
}
