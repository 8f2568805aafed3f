import { InProcessLedger } from '../../../test/support/in-process.js';
import { stateOf } from '../../../test/support/states.js';
import type { DocumentRef } from '#core';
import { readableDocument } from './domain/head.js';
import { stateHead } from './state-streams.js';
import { expectWrite } from './writes.js';

let site: InProcessLedger;

beforeEach(async () => {
  site = await InProcessLedger.open();
});

async function writeVersion(serial: number): Promise<DocumentRef> {
  await site.write('prod', stateOf(serial, { a: { id: `id-${serial}` } }));
  return readableDocument(await stateHead(site.ledger, 'prod'))!;
}

it('lets go of the version before the current one, which can still be read', async () => {
  const { files } = site.ledger;
  const older = await files.document(await writeVersion(1));
  const current = await files.document(await writeVersion(2));
  expect(await files.document(older.ref)).toBe(older);

  await expectWrite(site.ledger, 'prod');

  expect(await files.document(current.ref)).toBe(current);
  const again = await files.document(older.ref);
  expect(again).not.toBe(older);
  expect(again.bytes).toEqual(older.bytes);
});

it('lets go of the oldest file that was read before it reads another', async () => {
  const [first, second, third] = [await writeVersion(1), await writeVersion(2), await writeVersion(3)];
  const { files, vaults } = (await InProcessLedger.open(site)).ledger;
  const oldest = await files.document(first);
  const newest = await files.document(second);

  // A read that fails at its start shows what was dropped by then.
  jest.spyOn(vaults, 'forReading').mockRejectedValueOnce(new Error('down'));
  await expect(files.document(third)).rejects.toThrow('down');

  expect(await files.document(second)).toBe(newest);
  expect(await files.document(first)).not.toBe(oldest);
});

it('fails neither for a new state nor when the store does', async () => {
  await expect(expectWrite(site.ledger, 'new')).resolves.toBeUndefined();
  jest.spyOn(site.ledger.journal, 'load').mockRejectedValueOnce(new Error('down'));
  await expect(expectWrite(site.ledger, 'prod')).resolves.toBeUndefined();
});
