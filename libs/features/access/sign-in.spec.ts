import { InProcessLedger, READER } from '../../../test/support/in-process.js';
import { offerSignIn, redeemSignIn } from './sign-in.js';

const refused = { code: 'bad_sign_in_code' };

describe('a sign-in code', () => {
  it('gives its token once, whichever server is asked', async () => {
    const first = await InProcessLedger.open();
    const second = await InProcessLedger.open(first);
    const { code } = offerSignIn(first.ledger, READER, 'the-token');
    expect(Buffer.from(code, 'base64url').includes('the-token')).toBe(false);

    const outcomes = await Promise.allSettled(
      [first, second].map(({ ledger }) => redeemSignIn(ledger, code)),
    );
    expect(outcomes).toContainEqual({ status: 'fulfilled', value: 'the-token' });
    expect(outcomes).toContainEqual({ status: 'rejected', reason: expect.objectContaining(refused) });
  });

  it('expires', async () => {
    const server = await InProcessLedger.open();
    const { code, expiresAt } = offerSignIn(server.ledger, READER, 'the-token');
    server.now = new Date(Date.parse(expiresAt) + 1);
    await expect(redeemSignIn(server.ledger, code)).rejects.toMatchObject(refused);
  });

  it('is refused when cut short, or made by another ledger', async () => {
    const [{ ledger }, other] = [await InProcessLedger.open(), await InProcessLedger.open()];
    const codes = [
      '',
      offerSignIn(ledger, READER, 't').code.slice(0, -4),
      offerSignIn(other.ledger, READER, 't').code,
    ];
    for (const code of codes) await expect(redeemSignIn(ledger, code)).rejects.toMatchObject(refused);
  });
});
