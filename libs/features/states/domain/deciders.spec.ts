import type { StateEvent, WriteIntent } from './events.js';
import { currentVersion, readableDocument, stateAggregate, type StateHead } from './head.js';
import { decideLock, decideUnlock } from './locking.js';
import { parseStateName } from './name.js';
import { decideDelete, decideWrite, requireImportable, type Draft } from './writing.js';

const context = { actor: 'ci', time: '2026-03-01T00:00:00.000Z' };

function after(...steps: ((head: StateHead) => StateEvent[])[]): StateHead {
  return steps.reduce(
    (head, step) => step(head).reduce((folded, event) => stateAggregate.evolve(folded, event, context), head),
    stateAggregate.initial,
  );
}

function draft(serial: string | undefined, content: object = {}): Draft {
  const document = { key: 'k', packs: [Number(serial ?? 0) % 100] };
  return { content: { document, size: 1, digest: 'd', serial, lineage: 'a', ...content }, consequences: [] };
}

const claim = (id: string, operation = 'OperationTypeApply') => ({
  id,
  operation,
  who: 'w',
  engineVersion: '1',
});
const lock = (id: string, operation?: string) => (head: StateHead) => decideLock(head, claim(id, operation));
const write =
  (file: Draft, lockId?: string, intent: WriteIntent = 'normal') =>
  (head: StateHead) =>
    decideWrite(head, file, { actor: 'ci', lockId, intent }).events;
const unlock = { force: false, actor: 'ci', mayForce: false };
const fails = (code: string) => expect.objectContaining({ code });

describe('writing', () => {
  const five = write(draft('5'));

  it.each([
    ['a higher serial', [five], write(draft('6')), 'StateWritten'],
    [
      'a serial beyond 2^53',
      [write(draft('9007199254740992'))],
      write(draft('9007199254740993')),
      'StateWritten',
    ],
    ["the holder's write", [five, lock('x')], write(draft('6'), 'x'), 'StateWritten'],
    ['a forced push', [five, lock('x')], write(draft('1', { lineage: 'b' }), 'x', 'forced'), 'StateWritten'],
    ['a file with no serial', [five], write(draft(undefined, { lineage: undefined })), 'StateWritten'],
    ['any file after a delete', [five, decideDelete], write(draft('1', { lineage: 'b' })), 'StateWritten'],
    ['the same serial', [five], write(draft('5')), 'stale-serial'],
    ['serial 0 twice', [write(draft('0'))], write(draft('0')), 'stale-serial'],
    ['another lineage', [five], write(draft('6', { lineage: 'b' })), 'other-lineage'],
    ['a write past a lock', [five, lock('x')], write(draft('6')), 'locked'],
    ['a lock that was replaced', [five, lock('y')], write(draft('6'), 'x'), 'stale-lock'],
    ['a lock that is gone', [five], write(draft('6'), 'x'), 'stale-lock'],
  ])('decides %s', (_name, history, decide, outcome) => {
    const [event] = decide(after(...history));
    expect(event?.type === 'WriteRejected' ? event.data.reason : event?.type).toBe(outcome);
  });

  it('counts versions on through a delete, and remembers the highest serial', () => {
    expect(currentVersion(after(five, decideDelete))).toBeUndefined();
    expect(after(five, decideDelete, write(draft('1')))).toMatchObject({
      latest: { version: 2 },
      highestSerial: '5',
    });
  });

  it('compares with the last readable version across opaque ones', () => {
    const opaque = { opaque: 'encrypted' };
    expect(
      readableDocument(after(five, write(draft('6', opaque)), write(draft('7', opaque))))?.packs,
    ).toEqual([5]);
  });

  it('imports over versions only to replace them or to finish the same import', () => {
    const imported = after(() => [
      { type: 'StateImported', data: { written: { ...draft('1').content, version: 1 }, batch: 'b' } },
    ]);
    expect(() => requireImportable(imported, { batch: 'b', replace: false })).not.toThrow();
    expect(() => requireImportable(imported, { batch: 'c', replace: true })).not.toThrow();
    expect(() => requireImportable(imported, { batch: 'c', replace: false })).toThrow(
      fails('state_not_empty'),
    );
  });
});

describe('locking', () => {
  const locked = after(lock('x'));

  it("takes a repeated lock as done, and refuses anyone else's", () => {
    expect(decideLock(locked, claim('x'))).toEqual([]);
    expect(() => decideLock(locked, claim('y'))).toThrow(fails('state_locked'));
  });

  it('releases only the named lock', () => {
    expect(decideUnlock(locked, { ...unlock, lockId: 'x' })).toMatchObject([{ type: 'LockReleased' }]);
    expect(() => decideUnlock(locked, { ...unlock, lockId: 'y' })).toThrow(fails('state_locked'));
    const relocked = after(lock('y'), (head) => decideUnlock(head, { ...unlock, lockId: 'y' }), lock('x'));
    expect(decideUnlock(relocked, { ...unlock, lockId: 'y' })).toEqual([]);
    expect(() => decideUnlock(relocked, { ...unlock, lockId: 'y', force: true })).toThrow(
      fails('state_locked'),
    );
  });

  it("treats releasing another actor's lock as forcing it", () => {
    const other = { ...unlock, lockId: 'x', actor: 'other' };
    expect(() => decideUnlock(locked, other)).toThrow(fails('forbidden'));
    expect(decideUnlock(locked, { ...other, mayForce: true })).toMatchObject([
      { type: 'LockForced', data: { holder: 'ci' } },
    ]);
  });
});

describe('state names', () => {
  it('gives both spellings of an accent one name', () => {
    expect(parseStateName('prod/cafe\u0301', 20)).toBe('prod/caf\u00e9');
  });

  it.each(['', '/a', 'a/', 'a//b', 'a/../b', 'a*', 'a\n', 'a /b', 'x'.repeat(21)])('refuses %j', (name) =>
    expect(() => parseStateName(name, 20)).toThrow(fails('bad_state_name')),
  );
});
