import { LedgerError } from '#core';
import { whileCatchingUp } from './catching-up.js';

function server(code: string, refusals: number) {
  const seen = { requests: 0, waits: 0 };
  const request = () =>
    ++seen.requests > refusals
      ? Promise.resolve('done')
      : Promise.reject(new LedgerError('unavailable', code, 'Refused.'));
  return { seen, answer: whileCatchingUp(request, () => seen.waits++) };
}

describe('a request while the read models catch up', () => {
  it('is repeated until they have', async () => {
    const { seen, answer } = server('read_models_behind', 7);
    expect(await answer).toBe('done');
    expect(seen).toEqual({ requests: 8, waits: 7 });
  });

  it("ends with the server's error if they never do", async () => {
    const { seen, answer } = server('read_models_behind', Infinity);
    await expect(answer).rejects.toMatchObject({ code: 'read_models_behind' });
    expect(seen.requests).toBe(30);
  });

  it('is not repeated after any other error', async () => {
    const { seen, answer } = server('store_unavailable', 1);
    await expect(answer).rejects.toMatchObject({ code: 'store_unavailable' });
    expect(seen).toEqual({ requests: 1, waits: 0 });
  });
});
