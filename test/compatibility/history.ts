// Uses the product to fill the store that a release keeps.
import { randomBytes } from 'node:crypto';
import { SsoLedger } from '../support/identity-provider/index.js';
import { type Ledger, lockInfo, serveOnLoopback, stateFixture, stateOf, waitFor } from '../support/index.js';
import { type Release, statePath } from './release.js';
import { failedApplies, killedApplies, lifeOfAStack, writeOnlyValues } from './run-history.js';
import {
  checksAndAllowances,
  mirrorsAndWorkspaces,
  quickPlansAndAcceptedDrift,
  reviews,
  sessions,
} from './team-history.js';

const TEST_MASTER_KEY = btoa('tfledger-test-fixture-not-secret');
/** More than the manifests that may depend on one another. */
const LONG_HISTORY = 35;

export interface History extends Omit<Release, 'writtenAt' | 'checkpoint' | 'files' | 'eventTypes'> {
  readonly ledger: Ledger;
  /** Paths in the API whose answers later releases must still give. */
  readonly queries: readonly string[];
}

async function rotateToTestKey(ledger: Ledger): Promise<void> {
  await ledger.cli.run(['rotate-key', '--yes']);
  Object.assign(ledger.env, { TFLEDGER_MASTER_KEY: TEST_MASTER_KEY, TFLEDGER_NEW_MASTER_KEY: undefined });
  await ledger.restart();
}

async function access(ledger: Ledger): Promise<Release['tokens']> {
  const issue = async (name: string, role: string, scope: string): Promise<string> =>
    (await ledger.api('/tokens', { body: { name, role, scope } })).token;
  const tokens = {
    reader: await issue('reader', 'reader', '*'),
    revoked: await issue('gone', 'writer', 'a/*'),
  };
  await ledger.api('/tokens/gone', { method: 'DELETE' });
  const { code } = await ledger.api('/sign-in-codes', { body: {} });
  await ledger.api('/sign-ins', { body: { code }, token: null });
  return tokens;
}

/** Plain writes: a long history with secrets, a state of several packs, and states in other formats. */
async function writes(ledger: Ledger): Promise<string[]> {
  const passwords = ['CANARY-first-password', '*****FILTERED*****', 'CANARY-second-password', null];
  for (let serial = 1; serial <= LONG_HISTORY; serial++) {
    const things = {
      fixed: { id: 'fixed-1', text: 'é😀 '.repeat(300), exact: 'EXACT' },
      counter: { id: 'counter-1', count: serial },
      database: { id: 'db-1', password: passwords[Math.floor(serial / 10)] },
    };
    await ledger.writeState(
      'plain/long',
      stateOf(serial, things).replace('"EXACT"', '12345678901234567890.10'),
    );
  }
  await ledger.fetch('/state/plain/long', { body: stateOf(1, { fork: { id: 'fork-1' } }) });
  await ledger.api(statePath('plain/long', '/rollback'), { body: { version: 25 } });

  await ledger.writeState(
    'plain/large',
    stateOf(1, { large: { id: 'large-1', text: 'a line\n'.repeat(80_000) } }),
  );
  await ledger.writeState('plain/encrypted', stateFixture('tofu-1.11-encrypted-pbkdf2'));
  await ledger.api(statePath('plain/legacy', '/imports'), {
    body: stateFixture('terraform-0.11-v3-tainted-deposed'),
  });
  for (const state of ['plain/deleted', 'plain/purged']) {
    await ledger.writeState(state, stateOf(1, { old: { id: 'old-1' } }));
    await ledger.api(statePath(state), { method: 'DELETE' });
  }
  await ledger.api(statePath('plain/purged', '/purge'), { method: 'POST' });
  await ledger.writeState('plain/purged', stateOf(1, { reborn: { id: 'reborn-1' } }, 'lineage-b'));

  const ofLong = ['/versions', '/resources?at=3', '/diff?from=1&to=35', '/secrets', '/rejected-writes'];
  return [
    ...ofLong.map((query) => statePath('plain/long', query)),
    statePath('plain/long', '/objects?address=test_thing.fixed'),
    statePath('plain/long', '/blame?address=test_thing.database'),
    ...['plain/legacy', 'plain/purged'].map((state) => statePath(state, '/resources')),
    statePath('plain/encrypted', '/versions'),
    '/search?value=counter-1',
  ];
}

/** No delivery is left pending and no test uses this scope, so a copy of the store never posts anything. */
async function locksAndWebhooks(ledger: Ledger): Promise<string[]> {
  let requests = 0;
  const flaky = await serveOnLoopback((_, response) => response.writeHead(++requests > 1 ? 200 : 500).end());
  for (const name of ['flaky', 'removed'])
    await ledger.api('/webhooks', { body: { name, url: flaky.url, scope: 'locked/*' } });
  await ledger.api('/webhooks/removed', { method: 'DELETE' });

  await ledger.writeState('locked/a', stateOf(1, {}));
  const lock = { ...lockInfo(), Info: 'A note' };
  await ledger.download('/state/locked/a', { method: 'LOCK', body: lock });
  await ledger.api(statePath('locked/a', '/unlock'), {
    body: { id: lock.ID, force: true, reason: 'It is stale' },
  });
  await ledger.fetch(`/state/locked/a?ID=${lock.ID}`, { body: stateOf(2, { late: { id: 'late-1' } }) });
  await ledger.api(statePath('locked/a', '/lock'), { body: { reason: 'Frozen' } });

  await waitFor('a delivery', async () => (await ledger.api('/log?type=DeliverySucceeded')).items[0]);
  return [
    '/webhooks',
    '/webhooks/flaky/deliveries',
    '/log?state=locked/a',
    statePath('locked/a', '/rejected-writes'),
  ];
}

export async function makeHistory(narrate: (step: string) => void): Promise<History> {
  const sso = await SsoLedger.start({
    TFLEDGER_MASTER_KEY: randomBytes(32).toString('base64'),
    TFLEDGER_NEW_MASTER_KEY: TEST_MASTER_KEY,
    TFLEDGER_RUN_LEASE: '6s',
  });
  const { ledger } = sso;
  narrate('Tokens, plain writes, a key rotation, locks and webhooks');
  const tokens = await access(ledger);
  const queries = ['/states?all=true', '/tokens', '/locks', ...(await writes(ledger))];
  await rotateToTestKey(ledger);
  queries.push(...(await locksAndWebhooks(ledger)));

  narrate('Applies, drift, taint and orphans');
  const life = await lifeOfAStack(ledger);
  queries.push(...life.queries, ...(await writeOnlyValues(ledger)));
  narrate('Sessions, reviews, checks, quick plans, mirrors and workspaces');
  queries.push(...(await sessions(sso)));
  for (const part of [reviews, checksAndAllowances, quickPlansAndAcceptedDrift, mirrorsAndWorkspaces])
    queries.push(...(await part(ledger)));
  narrate('Failed and killed applies');
  const [failed, killed] = [await failedApplies(ledger), await killedApplies(ledger)];
  return {
    ledger,
    queries: [...queries, ...failed.queries, ...killed.queries],
    testMasterKey: TEST_MASTER_KEY,
    tokens,
    secrets: ['CANARY-first-password', 'CANARY-second-password', ...life.secrets],
    failedRun: failed.run,
    killedRun: killed.run,
    writableState: 'plain/long',
    absentEventTypes: {
      DeliveryAbandoned: 'It comes only after a day of failed attempts.',
      LockWithdrawn: 'It takes an outage of the store in the middle of a lock.',
    },
  };
}
