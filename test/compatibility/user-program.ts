// A user's program. Each release keeps a copy, which must compile against every later one. It is never run.
import {
  backendEnvironment,
  ExactNumber,
  isJsonObject,
  LedgerClient,
  LedgerError,
  REDACTED,
  stringifyJson,
  type JsonValue,
  type LogEvent,
  type RunSummary,
} from 'tfledger';

const STATE = 'prod/network';
const ledger = new LedgerClient({ url: 'http://localhost:7780', token: 'token' });

function shown(value: JsonValue | undefined): string {
  if (value === REDACTED) return 'hidden';
  if (value instanceof ExactNumber) return value.text;
  return isJsonObject(value) ? Object.keys(value).join() : stringifyJson(value);
}

export async function blame(address: string): Promise<string[]> {
  const lines: string[] = [];
  for await (const change of ledger.resources.blame(STATE, { address })) {
    lines.push(`${change.version.toFixed()} ${change.actor} ${change.path} ${shown(change.after)}`);
  }
  return lines;
}

export async function recoverInterrupted(): Promise<(number | undefined)[]> {
  const runs: RunSummary[] = await ledger.runs.list(STATE).all();
  const interrupted = runs.filter(({ status }) => status === 'interrupted');
  return Promise.all(
    interrupted.map(async ({ id }) => (await ledger.runs.recover(id, { force: true })).version),
  );
}

export async function firstForcedLock(signal: AbortSignal): Promise<LogEvent | undefined> {
  for await (const event of ledger.audit.follow({ type: ['LockForced'] }, { signal })) return event;
  return undefined;
}

export async function isSound(checkpoint: string): Promise<boolean | string> {
  try {
    return (await ledger.audit.verify({ checkpoint })).ok;
  } catch (error) {
    if (error instanceof LedgerError && error.kind === 'unavailable') return error.remedy ?? error.code;
    throw error;
  }
}

export const environment: Record<string, string> = backendEnvironment(ledger.url, STATE, 'token');
