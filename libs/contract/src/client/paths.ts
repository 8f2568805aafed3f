import { LedgerError } from '#core';

export function statePath(state: string, rest = ''): string {
  // URLs resolve these two away, so the server would never see them.
  if (state === '' || state === '.' || state === '..') {
    throw new LedgerError('invalid', 'bad_state_name', `"${state}" is not a state name.`, {
      remedy: 'Use a name such as prod/network.',
    });
  }
  return `/states/${encodeURIComponent(state)}${rest}`;
}

export function runPath(id: string, rest = ''): string {
  if (/^[\da-f-]+$/i.test(id.trim())) return `/runs/${id.trim()}${rest}`;
  throw new LedgerError('invalid', 'bad_run_id', `"${id}" is not the id of a run.`, {
    remedy: 'List the runs with: tfledger runs',
  });
}
