import { ADMIN, InProcessLedger } from '../../../test/support/in-process.js';
import { stateOf } from '../../../test/support/states.js';
import { stateStream } from './state-streams.js';

const CURRENT = stateOf(2, { a: { id: 'current' } });
const FORK = stateOf(1, { a: { id: 'fork' } });

const keptAs = (number: number) => ({
  code: 'write_rejected',
  remedy: expect.stringMatching(new RegExp(`--rejected ${number}$`)),
});

let site: InProcessLedger;

beforeEach(async () => {
  site = await InProcessLedger.open();
  await site.write('prod', CURRENT);
  await expect(site.write('prod', FORK)).rejects.toMatchObject(keptAs(1));
});

it('keeps a refused write once, whichever server it is repeated to', async () => {
  await expect(site.write('prod', stateOf(1, { a: { id: 'other' } }))).rejects.toMatchObject(keptAs(2));
  const second = await InProcessLedger.open(site);
  await expect(second.write('prod', FORK)).rejects.toMatchObject(keptAs(1));
  expect(await site.events(stateStream('prod'))).toHaveLength(3);
});

it('keeps the same file again when it comes from someone else, or under another lock', async () => {
  await expect(site.write('prod', FORK, { ...ADMIN, actor: 'other' })).rejects.toMatchObject(keptAs(2));
  await expect(site.write('prod', FORK, ADMIN, 'lock-1')).rejects.toMatchObject(keptAs(3));
  await expect(site.write('prod', FORK, ADMIN, 'lock-2')).rejects.toMatchObject(keptAs(4));
});
