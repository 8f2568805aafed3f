import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { encodeValue, ProtoMessage, ProviderSchema, type Method } from '#terraform';
import { Call, type CallTarget } from '../call.js';
import { ApplyAttribution, type ExpectedChange } from './apply-attribution.js';

const { of } = ProtoMessage;
const thing = of({ 1: 'thing', 2: of({ 2: of({ 2: of({ 1: 'name', 2: '"string"' }) }) }) });
const origin = {
  provider: 'example.com/test/things',
  providerSchema: new ProviderSchema(6, { schema: of({ 2: thing }).encode() }),
  connection: 1,
  stop: new AbortController().signal,
};
const [NOTHING, SAME] = [encodeValue(null), encodeValue({ name: 'same' })];

/** `name` is what the provider is asked to create, whether or not the plan knew it. */
type Change = ExpectedChange & { name?: string };

/** Does what the engine does for one change, pausing where the engine might. Resolves with what the provider saw. */
async function carryOut(
  attribution: ApplyAttribution,
  { name = 'same', ...change }: Change,
  pause: () => Promise<unknown>,
  print = (announce: () => void) => announce(),
) {
  let seen!: Call;
  const send = (method: Method, fields: Parameters<typeof of>[0], response: ProtoMessage) =>
    attribution.intercept(new Call(origin, method, of({ 1: 'thing', ...fields })), async (call) => {
      seen = call;
      return response;
    });
  const [action = ''] = change.actions;
  const planned = encodeValue({ name });
  const prepared =
    action === 'create'
      ? await send('PlanResourceChange', { 2: NOTHING, 3: planned }, of({ 1: planned, 3: 'own' }))
      : await send('UpgradeResourceState', { 3: of({ 1: '{"name":"same"}' }) }, of({ 1: SAME }));
  await pause();
  print(() => attribution.announce({ address: change.address, action }));
  await pause();
  const request =
    action === 'create' ? { 2: NOTHING, 3: planned, 5: prepared.bytes(3) } : { 2: SAME, 3: NOTHING };
  await send('ApplyResourceChange', request, ProtoMessage.empty);
  return seen;
}

const changes = (action: string, count: number): ExpectedChange[] =>
  Array.from({ length: count }, (_, index) => ({
    address: `thing.${action}[${index}]`,
    type: 'thing',
    attributes: action === 'create' ? null : { name: 'same' },
    actions: [action],
  }));

async function targetsOf(
  all: Change[],
  turns: number[],
  gateTimeoutMs: number,
  linesMayLag = false,
): Promise<CallTarget[]> {
  const attribution = new ApplyAttribution(all, { gateTimeoutMs, linesMayLag });
  let next = 0;
  const pause = async () => {
    const count = turns[next++ % turns.length]!;
    // Long enough for a gate with no time to give up.
    if (gateTimeoutMs === 0) await new Promise((resolve) => setTimeout(resolve, count));
    else for (let turn = 0; turn < count; turn++) await setImmediate();
  };
  // Lines come late, but in their order.
  let printed: Promise<unknown> = Promise.resolve();
  const lag = (announce: () => void) => void (printed = printed.then(pause).then(pause).then(announce));
  const calls = await Promise.all(
    all.map((change) => carryOut(attribution, change, pause, linesMayLag ? lag : undefined)),
  );
  return calls.map(({ target }) => target);
}

const creates = (...names: string[]): Change[] =>
  changes('create', names.length).map((change, index) => ({
    ...change,
    name: names[index]!,
    planned: { name: names[index]! },
  }));

const schedules = fc.array(fc.nat(5), { minLength: 1, maxLength: 30 });
const all = [...changes('create', 8), ...changes('delete', 8)];

describe('attribution in an apply', () => {
  it('names identical creates and deletes, however the engine interleaves them', async () => {
    const property = fc.asyncProperty(schedules, async (turns) => {
      const targets = await targetsOf(all, turns, 60_000);
      expect(targets.map(({ address }) => address)).toEqual(all.map(({ address }) => address));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('names identical creates when the lines come late, and leaves identical deletes unnamed', async () => {
    const property = fc.asyncProperty(schedules, async (turns) => {
      expect((await targetsOf(all, turns, 60_000, true)).map(({ address }) => address)).toEqual(
        all.map(({ address, actions }) => (actions[0] === 'create' ? address : undefined)),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it.each([false, true])(
    'gives no address, never a wrong one, when the gate times out (late lines: %s)',
    async (lag) => {
      let unnamed = 0;
      const property = fc.asyncProperty(schedules, async (turns) => {
        for (const [index, { address }] of (await targetsOf(all, turns, 0, lag)).entries()) {
          if (address === undefined) unnamed++;
          else expect(address).toBe(all[index]!.address);
        }
      });
      await fc.assert(property, { seed: 1, numRuns: 30 });
      expect(unnamed).toBeGreaterThan(0);
    },
  );

  it.each([
    ['some are alike', creates('a', 'same', 'b', 'same', 'c', 'same')],
    [
      'one turns out like another',
      creates('a', 'a', 'b').map((change, index) => (index === 0 ? { ...change, planned: {} } : change)),
    ],
    [
      'one is not as planned',
      creates('a', 'b', 'c').map((change, index) => (index === 0 ? { ...change, name: 'other' } : change)),
    ],
  ])('names creates that the plan tells apart when %s', async (_, all) => {
    const property = fc.asyncProperty(schedules, async (turns) => {
      const targets = await targetsOf(all, turns, 60_000);
      expect(targets.map(({ address }) => address)).toEqual(all.map(({ address }) => address));
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('needs no gate for creates that the plan tells apart', async () => {
    const distinct = creates(...'abcdefgh');
    const targets = await targetsOf(distinct, [5, 0, 3, 1, 4], 0);
    expect(targets.map(({ address }) => address)).toEqual(distinct.map(({ address }) => address));
  });

  it('gives the provider its own private data back, and names the alias', async () => {
    const change = { ...changes('create', 1)[0]!, alias: 'eu' };
    const seen = await carryOut(new ApplyAttribution([change]), change, setImmediate);
    expect(seen.request.string(5)).toBe('own');
    expect(seen.target).toEqual({ address: change.address, alias: 'eu' });
  });

  it('does not choose between an object and a deposed one that looks the same', async () => {
    const current = changes('delete', 1)[0]!;
    const seen = await carryOut(
      new ApplyAttribution([current, { ...current, deposed: '00000001' }]),
      current,
      setImmediate,
    );
    expect(seen.target.address).toBeUndefined();
  });
});
