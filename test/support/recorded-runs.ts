import type { Ledger } from './ledger.js';

export async function runsOf(ledger: Ledger, state: string): Promise<any[]> {
  return (await ledger.api(`/states/${encodeURIComponent(state)}/runs`)).items;
}

/** The state's newest run, in detail. */
export async function latestRun(ledger: Ledger, state: string): Promise<any> {
  const [{ id }] = await runsOf(ledger, state);
  return ledger.api(`/runs/${id}`);
}

export async function callsOf(ledger: Ledger, run: { id: string }, operation: string): Promise<any[]> {
  const { items } = await ledger.api(`/runs/${run.id}/calls?limit=1000`);
  return items.filter((call: any) => call.operation === operation);
}
