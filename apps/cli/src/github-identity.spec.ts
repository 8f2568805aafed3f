import { OidcIssuer } from '../../../test/support/oidc-issuer.js';
import { GithubIdentity } from './github-identity.js';

it("GitHub's token is shared for a minute, then renewed, and kept to its end while GitHub is down", async () => {
  const issuer = await OidcIssuer.start();
  const start = Date.now();
  let seconds = 0;
  const identity = GithubIdentity.of(
    'https://ledger.test',
    issuer.githubEnv,
    () => new Date(start + seconds * 1000),
  )!;
  const at = (time: number) => ((seconds = time), identity.current());

  const [first, second] = await Promise.all([at(0), at(0)]);
  expect([second, await at(59)]).toEqual([first, first]);
  const watched: string[] = [];
  identity.watch((token) => watched.push(token));
  const renewed = await at(61);
  expect(new Set(watched)).toEqual(new Set([first, renewed]));
  expect(issuer.issued).toEqual(watched);

  issuer.down = true;
  expect(await at(200)).toBe(renewed);
  await expect(at(900)).rejects.toMatchObject({ code: 'no_id_token' });
});
