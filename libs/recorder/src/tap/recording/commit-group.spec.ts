import { CommitGroup } from './commit-group.js';

describe('a commit group', () => {
  beforeEach(() => jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick'] }));
  afterEach(() => jest.useRealTimers());

  async function commitWith(group: CommitGroup, calls: number) {
    const commit = { sent: false };
    for (let call = 0; call < calls; call++) group.join();
    void group.commit(async () => (commit.sent = true));
    await settle();
    return commit;
  }
  const settle = () => new Promise((resolve) => setImmediate(() => setImmediate(resolve)));

  it('never holds up calls that come one after another', async () => {
    const group = new CommitGroup();
    for (let call = 0; call < 3; call++) expect((await commitWith(group, 1)).sent).toBe(true);
  });

  it('waits for as many calls as last time, and stops expecting them when they do not come', async () => {
    const group = new CommitGroup();
    await commitWith(group, 2);
    const joined = await commitWith(group, 1);
    expect(joined.sent).toBe(false);
    group.join();
    await settle();
    expect(joined.sent).toBe(true);

    const alone = await commitWith(group, 1);
    await jest.runAllTimersAsync();
    await settle();
    expect(alone.sent).toBe(true);
    expect((await commitWith(group, 1)).sent).toBe(true);
  });
});
