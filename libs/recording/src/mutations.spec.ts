import { mutationsOf } from './mutations.js';

const STARTED = { type: 'CallStarted', operation: 'create', address: 'a.b' };
const FAILED = { type: 'AttemptFailed', attempt: 1, retryable: true };
const AGAIN = { type: 'AttemptStarted', attempt: 2 };

describe('a retried mutation', () => {
  it.each([
    ['has failed between two attempts', [FAILED], 'failed'],
    ['is in doubt once it is sent again', [FAILED, AGAIN], 'pending'],
    [
      'stays in doubt if the provider then dies',
      [FAILED, AGAIN, { type: 'CallFailed', reason: 'no-answer' }],
      'pending',
    ],
    [
      'is not undone by a poll that fails',
      [{ type: 'WaitStarted' }, { ...FAILED, operation: 'read' }],
      'waiting',
    ],
  ])('%s', (_name, later, outcome) => {
    const records: any[] = [STARTED, ...later].map((record) => ({ ...record, call: 1, at: 0 }));
    expect(mutationsOf(records, () => true)).toMatchObject([{ outcome }]);
  });

  it('keeps its object when a poll fails after the wait was stopped', () => {
    const object = { value: { id: 'made' } };
    const records: any[] = [
      STARTED,
      { type: 'WaitStarted', object },
      { type: 'CallFailed', reason: 'error', object },
      { ...FAILED, operation: 'read', object: { value: null } },
    ].map((record) => ({ ...record, call: 1, at: 0 }));
    expect(mutationsOf(records, () => true)).toMatchObject([{ outcome: 'failed', answer: { object } }]);
  });
});
