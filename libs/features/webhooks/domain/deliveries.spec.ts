import {
  decideAttempt,
  decideOutcome,
  deliveryAggregate,
  type DeliveryEvent,
  type DeliveryHead,
} from './deliveries.js';

const context = { actor: 'test', time: new Date(0).toISOString() };
const fold = (head: DeliveryHead, events: DeliveryEvent[]) =>
  events.reduce((folded, event) => deliveryAggregate.evolve(folded, event, context), head);
const notice = { ...context, key: 'k', topic: 'test', details: {} } as const;
const queued = fold(null, [{ type: 'DeliveryQueued', data: { webhook: 'w', notice } }]);
const at = (seconds: number) => new Date(seconds * 1000);

describe('a delivery', () => {
  it("is one server's until its claim lapses, and that server's late failure then counts for nothing", () => {
    const claimed = fold(queued, decideAttempt(queued, at(0)));
    expect(decideAttempt(claimed, at(29))).toEqual([]);
    const takenOver = fold(claimed, decideAttempt(claimed, at(30)));
    expect(takenOver?.attempts).toBe(2);
    expect(decideOutcome(takenOver, { attempt: 1, problem: 'late' }, at(31))).toEqual([]);
    const delivered = fold(takenOver, decideOutcome(takenOver, { attempt: 1 }, at(31)));
    expect(delivered?.status).toBe('delivered');
    expect(decideAttempt(delivered, at(1e6))).toEqual([]);
  });

  it('waits twice as long each time, an hour at most, and is given up after a day', () => {
    const times: number[] = [];
    let head = queued;
    while (head?.dueAt) {
      const now = new Date(head.dueAt);
      times.push(now.getTime() / 1000);
      head = fold(head, decideAttempt(head, now));
      head = fold(head, decideOutcome(head, { attempt: times.length, problem: 'HTTP 500' }, now));
    }
    expect(times.slice(0, 5)).toEqual([0, 1, 3, 7, 15]);
    expect(times.slice(-2)).toEqual([83_295, 86_895]);
    expect(head).toMatchObject({ status: 'abandoned', attempts: 36, problem: 'HTTP 500' });
  });
});
