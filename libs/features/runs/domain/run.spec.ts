import { isFenced, isUnsettled, runAggregate, runStatus, type RunHead } from './head.js';
import { decideContinue, decideRecords, newRecords } from './recording.js';
import { decideSeal } from './sealing.js';

const at = (seconds: number) => new Date(seconds * 1000);
const job: any = {
  grant: { role: 'writer', scope: '*', hash: 'h' },
  leaseMs: 30_000,
  tapped: true,
  version: 0,
};
const facts = { payload: { key: 'k', inline: '' }, spooled: false };

function after(head: RunHead | null, events: any[], seconds = 0): RunHead {
  const context = { actor: 'ci', state: 'prod', time: at(seconds).toISOString() };
  return events.reduce((folded, event) => runAggregate.evolve(folded, event, context), head);
}

const started = after(null, [{ type: 'RunStarted', data: { ...job, key: 'k' } }]);
const record = (head: RunHead, records: any[], seconds = 0, spooled = false) =>
  after(head, decideRecords(head, records, { ...facts, spooled }), seconds);
const seal = (head: RunHead) => after(head, [{ type: 'RunSealed', data: {} }]);
const start = (call: number, operation = 'create') => ({
  type: 'CallStarted',
  call,
  operation,
  address: 'a.b',
});
const end = (call: number) => ({ type: 'CallSucceeded', call });
const finish = (outcome: string) => ({ type: 'RunFinished', outcome, exitCode: 0 });

describe('a run', () => {
  it('is interrupted past its lease, until its next heartbeat, and is not fenced by that', () => {
    expect([runStatus(started, at(30)), runStatus(started, at(31))]).toEqual(['running', 'interrupted']);
    expect(isFenced(started, at(31))).toBe(false);
    expect(runStatus(after(started, [{ type: 'RunHeartbeat', data: {} }], 40), at(41))).toBe('running');
    expect(runStatus(record(started, [start(1)], 40, true), at(41))).toBe('interrupted');
  });

  it('is fenced once it has ended, is sealed, or has been silent for a day', () => {
    expect(isFenced(record(started, [finish('failed')]), at(0))).toBe(true);
    expect(isFenced(seal(started), at(0))).toBe(true);
    expect(isFenced(started, at(25 * 3600))).toBe(true);
  });

  it('skips the records that it has, and refuses a gap', () => {
    const head = record(started, [start(1), end(1)]);
    expect(newRecords(head, { first: 1, records: [end(1), start(2)] as any })).toEqual([start(2)]);
    expect(() => newRecords(head, { first: 3, records: [] })).toThrow(/has 2/);
  });

  it('makes events of mutations, and not of reads or of kinds that it does not know', () => {
    const records: any[] = [start(1, 'read'), start(2), end(1), { type: 'FromTheFuture' }, end(2)];
    const events = decideRecords(started, records, facts);
    expect(events.map(({ type }) => type)).toEqual(['RecordsStored', 'CallStarted', 'CallSucceeded']);
    expect(after(started, events)).toMatchObject({ records: 5, nextCall: 3, openMutations: [] });
    expect(isUnsettled(record(started, [start(1, 'read'), end(1)]))).toBe(false);
  });

  it('once recovered, is unsettled again by a late result but not by a call that it may not send', () => {
    const settled = { type: 'RunSettled', data: { how: 'recovered', records: 1 } };
    const recovered = after(seal(record(started, [start(1)])), [settled]);
    expect(isUnsettled(recovered)).toBe(false);
    expect(isUnsettled(record(recovered, [start(2), { type: 'CallFailed', call: 2 }]))).toBe(false);
    expect(isUnsettled(record(recovered, [end(1)]))).toBe(true);
  });

  it('is continued only while its saved plan waits', () => {
    const planned = record(started, [finish('planned')]);
    const continued = after(planned, decideContinue(planned, job), 500);
    expect(runStatus(continued, at(501))).toBe('running');
    expect(decideContinue(continued, job)).toEqual([]);
  });

  it('is sealed only when silent or forced, and only at the revision that was previewed', () => {
    const terms = { now: at(1), force: false, revision: 4 };
    expect(() => decideSeal(started, terms)).toThrow(/alive/);
    expect(decideSeal(started, { ...terms, force: true })).toHaveLength(1);
    expect(decideSeal(started, { ...terms, now: at(31), previewed: 4 })).toHaveLength(1);
    expect(() => decideSeal(started, { ...terms, now: at(31), previewed: 3 })).toThrow(/since the preview/);
    expect(decideSeal(seal(started), terms)).toEqual([]);
  });
});
