import { LedgerError, onOlderServer } from './errors.js';

describe('onOlderServer', () => {
  it('goes on with the fallback when the server lacks the route', async () => {
    const error = new LedgerError('not-found', 'unknown_route', 'There is no such route.');
    await expect(Promise.reject(error).catch(onOlderServer([]))).resolves.toEqual([]);
  });

  it('lets any other failure stand, even another "not found"', async () => {
    const error = new LedgerError('not-found', 'unknown_state', 'There is no such state.');
    await expect(Promise.reject(error).catch(onOlderServer([]))).rejects.toBe(error);
  });
});
