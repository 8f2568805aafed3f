import { setTimeout as sleep } from 'node:timers/promises';
import type { LedgerClient } from '#client';
import type { RunDetail } from '#contract';
import { LedgerError } from '#core';
import { processesNaming, processTable } from '../engine/engine-program.js';

/** The engine of a runner that was killed has ten seconds to save its work. */
const CLEAN_UP_MS = 15_000;
const POLL_MS = 250;

function alive(evidence: string): LedgerError {
  return new LedgerError('conflict', 'run_alive', `The run is alive: ${evidence}.`, {
    remedy: 'Nothing can stop its engine from writing to its backend, so end it first, or wait for it.',
  });
}

/** Fails if the run of a mirrored state shows a sign of life. Where its processes can be seen, they tell; elsewhere only silence does. */
export async function requireDead(
  { runs }: LedgerClient,
  run: RunDetail,
  say: (text: string) => void,
): Promise<void> {
  const { host, mirror } = run.jobs.at(-1) ?? {};
  const marker = mirror?.processTable === (await processTable()) ? mirror?.marker : undefined;
  let processes = marker === undefined ? undefined : await processesNaming(marker);
  if (!processes && run.status === 'running')
    say(`Waiting for a sign of life from ${host ?? 'its host'}, or for its lease to pass.`);
  let { status } = run;
  for (let waitedMs = 0; processes ? processes.length > 0 : status === 'running'; waitedMs += POLL_MS) {
    if (processes && waitedMs >= CLEAN_UP_MS)
      throw alive(`it has the processes ${processes.join(', ')} on this machine`);
    await sleep(POLL_MS);
    if (processes) processes = await processesNaming(marker ?? '');
    else {
      const now = await runs.get(run.id);
      if (now.status === 'running' && now.lastSeenAt !== run.lastSeenAt)
        throw alive(`it was heard at ${now.lastSeenAt}`);
      ({ status } = now);
    }
  }
}
