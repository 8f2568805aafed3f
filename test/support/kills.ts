import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import type { Ledger } from './ledger.js';
import type { RunningProcess } from './process.js';
import { waitFor } from './wait.js';
import { ENGINES } from './workspace.js';

/** For a server whose tests wait for leases to pass. */
export const SHORT_LEASE = { TFLEDGER_RUN_LEASE: '2s' };

function descendantsOf(ancestor: number): { pid: number; name: string }[] {
  const all = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, ...name]) => ({
      pid: Number(pid),
      parent: Number(parent),
      name: basename(name.join(' ')),
    }));
  const found = all.filter(({ parent }) => parent === ancestor);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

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

export async function runsOf(ledger: Ledger, state: string): Promise<any[]> {
  return (await ledger.api(`/states/${encodeURIComponent(state)}/runs`)).items;
}

/** The state's newest run, once it no longer counts as running. */
export function stoppedRun(ledger: Ledger, state: string): Promise<any> {
  return waitFor('the run to stop', async () => {
    const [run] = await runsOf(ledger, state);
    return run.status !== 'running' && run;
  });
}
