import { spansOf } from './spans.js';

const at = (ms: number) => new Date(ms).toISOString();
const spans = (call: object) =>
  spansOf({ startedAt: at(0), attempts: [], ...call } as any, 1000).map(
    ({ kind, start, end }) => `${kind} ${start}-${end}`,
  );

describe('the spans of a call', () => {
  it('are its tries, the backoff between them, and its wait', () => {
    const attempts = [{ endedAt: at(10), delayMs: 20 }];
    expect(spans({ status: 'succeeded', durationMs: 90, attempts, wait: { startedAt: at(40) } })).toEqual([
      'failed 0-10',
      'backoff 10-30',
      'succeeded 30-40',
      'wait 40-90',
    ]);
  });

  it('end with the last try when there is no other', () => {
    expect(spans({ status: 'failed', durationMs: 10, attempts: [{ endedAt: at(10) }] })).toEqual([
      'failed 0-10',
    ]);
  });

  it('keep a failed poll inside the wait', () => {
    const call = { operation: 'create', status: 'succeeded', durationMs: 90, wait: { startedAt: at(40) } };
    expect(spans({ ...call, attempts: [{ operation: 'read', endedAt: at(50), delayMs: 5 }] })).toEqual([
      'succeeded 0-40',
      'wait 40-90',
    ]);
  });

  it('reach the horizon while there is no answer', () => {
    expect(spans({ status: 'running' })).toEqual(['running 0-1000']);
  });
});
