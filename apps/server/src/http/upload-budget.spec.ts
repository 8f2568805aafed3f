import { setImmediate as nextTurn } from 'node:timers/promises';
import { UploadBudget } from './upload-budget.js';

const MB = 2 ** 20;

describe('the upload budget', () => {
  let budget: UploadBudget;
  let admitted: string[];
  beforeEach(() => {
    [budget, admitted] = [new UploadBudget(256 * MB), []];
  });

  function upload(name: string, megabytes: number) {
    const share = budget.share();
    void share.reserve(megabytes * MB).then(() => admitted.push(name));
    return share;
  }

  it('lets an upload that fits pass one that waits', async () => {
    upload('slow', 200);
    upload('waiting', 200);
    upload('routine', 3);
    await nextTurn();
    expect(admitted).toEqual(['slow', 'routine']);
    expect([budget.reservedBytes, budget.waiting]).toEqual([203 * MB, 1]);
  });

  it('does not let a train of small uploads starve a large one', async () => {
    const [first, huge, passing] = [upload('first', 3), upload('huge', 500), upload('passing', 3)];
    await nextTurn();
    first.release();
    upload('next', 3);
    await nextTurn();
    expect(admitted).toEqual(['first', 'passing']);
    passing.release();
    await nextTurn();
    huge.release();
    await nextTurn();
    expect(admitted).toEqual(['first', 'passing', 'huge', 'next']);
  });
});
