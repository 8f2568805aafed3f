// Loaded before the simulator to give it something to find: a ledger that acknowledges a version without storing it.
import { Journal } from '#store';

const { commit } = Journal.prototype;

Journal.prototype.commit = function (this: Journal, stream, aggregate, origin, decide) {
  return commit.call(this, stream, aggregate, origin, async (head: any, tip) => {
    const events = await decide(head, tip);
    return events[0]?.type === 'StateWritten' ? [] : events;
  }) as any;
};
