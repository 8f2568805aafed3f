import { randomBytes } from 'node:crypto';
import type { CreateWebhook } from '#contract';
import { EVERY_STATE, LedgerError, type Principal } from '#core';
import type { Ledger } from '#store';
import { TOPICS } from './domain/deliveries.js';
import {
  decideAddWebhook,
  webhookNamed,
  WEBHOOKS_STREAM,
  webhooksAggregate,
  type Webhook,
} from './domain/webhooks.js';

const KEY_ID = 'webhooks';

export interface Endpoint {
  readonly url: string;
  /** 32 bytes in base64. */
  readonly key: string;
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new LedgerError(
    'invalid',
    'bad_url',
    'The URL must begin with https:// or http://, and hold no password.',
    {
      remedy: 'Have the receiver check the signature, or put its token in the path.',
    },
  );
}

export async function listWebhooks({ journal }: Ledger): Promise<readonly Webhook[]> {
  return (await journal.load(WEBHOOKS_STREAM, webhooksAggregate)).head;
}

export async function addWebhook(
  ledger: Ledger,
  { actor }: Principal,
  { name, url, topics = TOPICS, scope = EVERY_STATE }: CreateWebhook,
): Promise<{ webhook: Webhook; secret: string }> {
  const { href, origin } = parseUrl(url);
  const key = randomBytes(32).toString('base64');
  const vault = await ledger.vaults.forWriting(KEY_ID);
  const endpoint = vault.seal(Buffer.from(JSON.stringify({ url: href, key } satisfies Endpoint)));
  const settings = { id: ledger.newId(), name, origin, topics, scope: scope.normalize('NFC'), endpoint };
  const { head } = await ledger.journal.commit(WEBHOOKS_STREAM, webhooksAggregate, { actor }, (webhooks) =>
    decideAddWebhook(webhooks, settings),
  );
  return { webhook: webhookNamed(head, name), secret: `whsec_${key}` };
}

export async function removeWebhook({ journal }: Ledger, { actor }: Principal, name: string): Promise<void> {
  await journal.commit(WEBHOOKS_STREAM, webhooksAggregate, { actor }, (webhooks) => [
    { type: 'WebhookRemoved', data: { name: webhookNamed(webhooks, name).name } } as const,
  ]);
}

export function endpointOf({ vaults }: Ledger, webhook: Webhook): Promise<Endpoint> {
  return vaults.getJson(webhook.endpoint);
}
