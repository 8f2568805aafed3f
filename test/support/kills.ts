import type { Ledger } from './ledger.js';
import type { RunningProcess } from './process.js';
import { descendantsOf } from './process-tree.js';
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

/** The state's newest run, once it is as wanted. A busy server answers 503 while its read models catch up. */
export function waitForRun(
  ledger: Ledger,
  state: string,
  what: string,
  isWanted: (run: any) => boolean,
): Promise<any> {
  return waitFor(what, async () => {
    const response = await ledger.fetch(`/api/v1/states/${encodeURIComponent(state)}/runs`);
    const { items, code }: any = await response.json();
    return code !== 'read_models_behind' && isWanted(items[0]) && items[0];
  });
}

export function stoppedRun(ledger: Ledger, state: string): Promise<any> {
  return waitForRun(ledger, state, 'the run to stop', ({ status }) => status !== 'running');
}
