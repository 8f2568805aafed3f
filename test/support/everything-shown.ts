import type { Ledger } from './ledger.js';

/** Every redacted answer about the state, as one text. */
export async function everythingShown(ledger: Ledger, state: string, token: string): Promise<string> {
  const get = (path: string) => ledger.api(`${path}${path.includes('?') ? '&' : '?'}limit=1000`, { token });
  const paths = [
    'versions',
    'resources',
    'outputs',
    'diff?from=0&to=0s',
    'drift?all=true',
    'secrets',
    'runs',
  ];
  const answers = [await get('/log')];
  for (const path of paths) answers.push(await get(`/states/${state}/${path}`));
  for (const { address } of (await get(`/states/${state}/resources`)).items) {
    for (const route of ['objects', 'blame'])
      answers.push(await get(`/states/${state}/${route}?address=${encodeURIComponent(address)}`));
  }
  for (const { id } of (await get(`/states/${state}/runs`)).items) {
    answers.push(
      await ledger.api(`/runs/${id}`, { token }),
      await get(`/runs/${id}/changes`),
      await get(`/runs/${id}/calls`),
    );
  }
  return JSON.stringify(answers);
}
