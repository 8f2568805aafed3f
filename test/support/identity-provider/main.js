// The real oidc-provider on loopback. Its own sign-in page loads fonts from the internet, so it gets a plain one.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const { accounts, clients } = JSON.parse(process.env.PROVIDER_SETTINGS);
const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form><label>Account <input name="account"></label><button>Go on</button></form>`;

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const provider = new Provider(issuer, {
  clients,
  jwks: { keys: [privateKey.export({ format: 'jwk' })] },
  cookies: { keys: ['test'] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  claims: { email: ['email', 'email_verified'], groups: ['groups'] },
  findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
});

async function interact(request, response) {
  const account = new URL(request.url, issuer).searchParams.get('account');
  if (account === null) return response.writeHead(200, { 'content-type': 'text/html' }).end(FORM);
  if (!accounts[account]) return provider.interactionFinished(request, response, { error: 'access_denied' });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: account, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: account }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on('request', (request, response) =>
  request.url.startsWith('/interaction/') ? interact(request, response) : answer(request, response),
);
process.stdout.write(`Listening on ${issuer}\n`);
