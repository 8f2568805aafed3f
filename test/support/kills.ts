import type { Ledger } from './ledger.js';
import type { RunningProcess } from './process.js';
import { descendantsOf } from './process-tree.js';
import { runsOf } from './recorded-runs.js';
import { waitFor } from './wait.js';
import { ENGINES } from './workspace.js';

/** For a server whose tests wait for leases to pass. */
export const SHORT_LEASE = { TFLEDGER_RUN_LEASE: '2s' };

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

export function killEngine(command: RunningProcess): void {
  const engine = descendantsOf(command.pid).find(({ name }) => ENGINES.some((engine) => engine === name));
  if (!engine) throw new Error(`No engine is running:\n${command.output}`);
  signal(engine.pid, 'SIGKILL');
}

/** As when a machine or container goes: no process lives long enough to notice that another has died. */
export function killEverything(command: RunningProcess): void {
  const pids = [command.pid, ...descendantsOf(command.pid).map(({ pid }) => pid)];
  for (const pid of pids) signal(pid, 'SIGSTOP');
  for (const pid of pids) signal(pid, 'SIGKILL');
}

/** The state's newest run, once it no longer counts as running. */
export function stoppedRun(ledger: Ledger, state: string): Promise<any> {
  return waitFor('the run to stop', async () => {
    const [run] = await runsOf(ledger, state);
    return run.status !== 'running' && run;
  });
}
