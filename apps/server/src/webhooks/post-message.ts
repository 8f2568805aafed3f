import { createHmac } from 'node:crypto';
import type { WebhookMessage } from '#contract';
import { stringifyJson } from '#core';
import { DELIVERY_TIMEOUT_MS, type Endpoint } from '#features/webhooks';

/** Only a code is kept, as an error's text may quote the URL. */
function problemOf(error: unknown): string {
  const { name, cause } = error as Error & { cause?: { code?: string } };
  return name === 'TimeoutError' ? 'no answer in time' : (cause?.code ?? 'no connection');
}

/** Signs as the Standard Webhooks specification says. Returns what went wrong, if anything did. */
export async function postMessage(
  { url, key }: Endpoint,
  id: string,
  message: WebhookMessage,
  now: Date,
): Promise<string | undefined> {
  const body = stringifyJson(message);
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const signature = createHmac('sha256', Buffer.from(key, 'base64')).update(`${id}.${timestamp}.${body}`);
  try {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: {
        'content-type': 'application/json',
        'user-agent': 'tfledger',
        'webhook-id': id,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${signature.digest('base64')}`,
      },
      // Only an admin chooses where the server connects.
      redirect: 'manual',
      signal: AbortSignal.timeout(DELIVERY_TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (error) {
    return problemOf(error);
  }
}
