// What the engines send only when something goes wrong, such as a retry, spoken directly over HTTP.
import { createHash, randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Ledger, lockInfo, type RequestOptions, stateOf } from '../support/index.js';

const [ONE, TWO] = [stateOf(1, { a: { id: 'a1' } }), stateOf(2, { a: { id: 'a2' } })];
const md5 = (body: string | Buffer) => createHash('md5').update(body).digest('base64');

let ledger: Ledger;
let state: string;
beforeAll(async () => {
  ledger = await Ledger.start();
});
beforeEach(() => {
  state = `protocol/${randomUUID()}`;
});

const send = (method: string, body?: unknown, { id, ...options }: RequestOptions & { id?: string } = {}) =>
  ledger.fetch(`/state/${state}${id ? `?ID=${id}` : ''}`, { method, body, ...options });
const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;
const current = async () => String(await ledger.readState(state));
const cli = () => ledger.cli.with({ env: { TFLEDGER_STATE: state } });
const eventTypes = () => ledger.eventTypes(state);

describe('the http backend', () => {
  it('answers 404 for a state that was never written', async () => {
    expect(await statusOf('GET')).toBe(404);
  });

  it('takes a repeated LOCK, POST and UNLOCK as one each', async () => {
    const lock = lockInfo();
    for (const [method, body, id] of [
      ['LOCK', lock],
      ['POST', ONE, lock.ID],
      ['UNLOCK', lock],
    ] as const) {
      expect([await statusOf(method, body, { id }), await statusOf(method, body, { id })]).toEqual([
        200, 200,
      ]);
    }
    expect(await eventTypes()).toEqual(['LockAcquired', 'StateWritten', 'LockReleased']);
  });

  it('takes a repeated POST after its lock was forced, but not the same bytes under another dead lock', async () => {
    const lock = lockInfo();
    await send('LOCK', lock);
    await send('POST', ONE, { id: lock.ID });
    await send('UNLOCK');
    expect(await statusOf('POST', ONE, { id: lock.ID })).toBe(200);
    expect(await statusOf('POST', ONE, { id: 'another' })).toBe(409);
  });

  it("grants one of many simultaneous locks, and gives the rest the holder's lock info", async () => {
    const locks = Array.from({ length: 12 }, (_, n) => lockInfo('OperationTypePlan', `user${n}@host`));
    const answers = await Promise.all(locks.map((lock) => send('LOCK', lock)));
    const holders = locks.filter((_, n) => answers[n]!.status === 200);
    expect(holders).toHaveLength(1);
    const { ID, Operation, Who, Version, Created } = holders[0]!;
    for (const refusal of answers.filter((answer) => answer.status !== 200)) {
      expect([409, 423]).toContain(refusal.status);
      expect(await refusal.json()).toMatchObject({ ID, Operation, Who: `admin (${Who})`, Version, Created });
    }
  });

  it("does not let a late UNLOCK release the next holder's lock", async () => {
    const [first, second] = [lockInfo(), lockInfo()];
    await send('LOCK', first);
    await send('UNLOCK', first);
    await send('LOCK', second);
    await send('UNLOCK', first);
    expect(await (await send('LOCK', lockInfo())).json()).toMatchObject({ ID: second.ID });
  });

  it("refuses OpenTofu's force-unlock with the wrong id", async () => {
    await send('LOCK', lockInfo());
    expect(await statusOf('UNLOCK', { ID: randomUUID() })).not.toBe(200);
    expect(await eventTypes()).toEqual(['LockAcquired']);
  });

  it('checks Content-MD5 on a write and sends it on a read', async () => {
    expect(await statusOf('POST', ONE, { headers: { 'content-md5': md5(ONE) } })).toBe(200);
    expect(await statusOf('POST', TWO, { headers: { 'content-md5': md5('damaged') } })).toBe(400);
    const response = await send('GET');
    expect(response.headers.get('content-md5')).toBe(md5(ONE));
    expect(await response.text()).toBe(ONE);
  });

  it('takes a gzipped write, and gives the same bytes with and without gzip', async () => {
    expect(await statusOf('POST', gzipSync(ONE), { headers: { 'content-encoding': 'gzip' } })).toBe(200);
    for (const encoding of ['gzip', 'identity']) {
      expect(await (await send('GET', undefined, { headers: { 'accept-encoding': encoding } })).text()).toBe(
        ONE,
      );
    }
  });

  it.each([
    ['another lineage', stateOf(3, { a: { id: 'fork' } }, 'lineage-b'), undefined],
    ['the same serial', stateOf(2, { a: { id: 'fork' } }), undefined],
    ['a lower serial', stateOf(1, { a: { id: 'fork' } }), undefined],
    ['a lock that nobody holds', stateOf(3, { a: { id: 'fork' } }), 'stale-lock'],
  ])('refuses a write with %s, and keeps it', async (_, body, id) => {
    await ledger.writeState(state, TWO);
    expect(await statusOf('POST', body, { id })).toBe(409);
    expect(await current()).toBe(TWO);
    expect((await cli().run(['export', '--rejected', '1'])).stdout).toBe(body);
  });

  it('stores what it cannot read, without recording a removal', async () => {
    await ledger.writeState(state, ONE);
    const future = '{"version":5,"serial":2,"lineage":"lineage-a","things":[]}';
    await ledger.writeState(state, future);
    expect(await current()).toBe(future);
    expect(await eventTypes()).toEqual(['StateWritten', 'StateWritten']);
  });

  it('records a removal for any write that drops an object', async () => {
    await ledger.writeState(state, ONE);
    await ledger.writeState(state, stateOf(2, { b: { id: 'b1' } }));
    const removal = (await cli().json(['log'])).find((event: any) => event.type === 'ResourceRemoved');
    expect(JSON.stringify(removal)).toContain('test_thing.a');
  });

  it('hides a deleted state and keeps its history', async () => {
    await ledger.writeState(state, TWO);
    expect(await statusOf('DELETE')).toBe(200);
    expect(await statusOf('GET')).toBe(404);
    expect((await ledger.cli.run(['states', '--json'])).stdout).not.toContain(state);
    expect((await cli().run(['export', '--at', '1'])).stdout).toBe(TWO);

    await ledger.writeState(state, stateOf(1, {}, 'lineage-b'));
    expect(await cli().json(['versions'])).toMatchObject([{ version: 1 }, { version: 2 }]);
  });

  it.each(['GET', 'POST', 'DELETE', 'LOCK', 'UNLOCK'])('needs a valid token for %s', async (method) => {
    const body = { POST: ONE, LOCK: lockInfo(), UNLOCK: lockInfo() }[method];
    expect(await statusOf(method, body, { token: null })).toBe(401);
    expect(await statusOf(method, body, { token: 'wrong' })).toBe(401);
  });
});
