// The server on an EventStoreDB cluster, for which the test server stands in.
import { EventStoreDbTestServer } from '../support/eventstoredb.js';
import { isolatedLedgerEnv, Ledger, lockInfo, stateOf, waitFor } from '../support/index.js';

const takesWrite = async (ledger: Ledger, serial: number) =>
  (await ledger.fetch('/state/app', { body: stateOf(serial, {}) })).ok;

describe('a server on an EventStoreDB cluster', () => {
  it("starts on a follower's address, and follows an election", async () => {
    const [, follower, third] = await EventStoreDbTestServer.startCluster(3);
    const ledger = await Ledger.start({ TFLEDGER_STORE: follower!.url });
    await ledger.writeState('app', stateOf(1, {}));
    third!.winElection();
    expect((await ledger.readState('app')).toString()).toBe(stateOf(1, {}));
    await ledger.writeState('app', stateOf(2, {}));
  });

  it('outlasts an outage in which it can discover no node', async () => {
    const nodes = await EventStoreDbTestServer.startCluster(3);
    const hosts = nodes.map(({ host }) => host).join();
    const ledger = await Ledger.start({ TFLEDGER_STORE: `esdb://${hosts}?tls=false&maxDiscoverAttempts=2` });
    await ledger.writeState('app', stateOf(1, {}));

    // Calls that fail on the old connection one after another, while others already look for a new one.
    nodes[0]!.fault = 'silent';
    const stalled = Array.from({ length: 20 }, () => ledger.fetch('/readyz'));
    await waitFor('the calls to arrive', () => nodes[0]!.unanswered.length >= 20);
    const [first, ...others] = nodes[0]!.unanswered;
    for (const node of nodes) node.fault = 'leaderless';
    first!();
    const seeking = ledger.fetch('/readyz');
    await waitFor('a discovery', () => nodes.some(({ gossips }) => gossips > 1));
    for (const fail of others) fail();
    for (const answer of await Promise.all([...stalled, seeking])) expect(answer.status).toBe(503);

    for (const node of nodes) node.fault = undefined;
    await nodes[0]!.stop();
    nodes[1]!.winElection();
    expect((await ledger.fetch('/healthz')).status).toBe(200);
    await waitFor('a write to succeed', () => takesWrite(ledger, 2));
  });

  it('starts beside another, and grants one of their locks, while commits are slow', async () => {
    const node = await EventStoreDbTestServer.start();
    node.commitLagMs = 400;
    const shared = { TFLEDGER_STORE: node.url, TFLEDGER_MASTER_KEY: isolatedLedgerEnv().TFLEDGER_MASTER_KEY };
    const servers = await Promise.all([Ledger.start(shared), Ledger.start(shared)]);
    const answers = await Promise.all(
      servers.map((ledger) => ledger.fetch('/state/app', { method: 'LOCK', body: lockInfo() })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 423]);
  });
});
