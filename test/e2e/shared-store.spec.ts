import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { openEventStore, scanLog } from '#store';
import {
  describeWithTools,
  Ledger,
  lockInfo,
  onCleanup,
  Postgres,
  stateOf,
  waitFor,
  type RequestOptions,
} from '../support/index.js';
import { LedgerClient } from '#client';

const CLIENTS = 50;
const STATES = Array.from({ length: 10 }, (_, index) => `race/${index}`);
const WRITES_BETWEEN_FAULTS = 30;
const ROUND_MS = 1500;

// Three server starts and a database recovery take minutes on a busy machine.
jest.setTimeout(600_000);

/** Clients that behave as the engine does: lock, read, write, unlock, repeating any request that got no clear answer. */
class Race {
  readonly acknowledged = new Map(STATES.map((state) => [state, [] as string[]]));
  readonly holders = new Set<string>();
  readonly problems: string[] = [];
  unanswered = 0;
  running = true;
  private requests = 0;

  constructor(private readonly servers: Ledger[]) {}

  get writes(): number {
    return [...this.acknowledged.values()].flat().length;
  }

  async client(state: string): Promise<void> {
    while (this.running) {
      const lock = lockInfo();
      const { status } = await this.request(state, { method: 'LOCK', body: lock }, [200, 423]);
      if (status === 200) await this.change(state, lock);
      // Everyone tries again at the same instant, which is both the hardest race and the fewest requests.
      await sleep(ROUND_MS - (Date.now() % ROUND_MS));
    }
  }

  private async change(state: string, lock: { ID: string }): Promise<void> {
    if (this.holders.has(state)) this.problems.push(`${state} has two lock holders`);
    this.holders.add(state);
    const history = this.acknowledged.get(state)!;
    const { text } = await this.request(state, {}, [200, 204, 404]);
    if (history.length > 0 && text !== history.at(-1))
      this.problems.push(`${state} lost version ${history.length}`);
    const body = stateOf(history.length + 1, { a: { id: randomUUID() } });
    await this.request(`${state}?ID=${lock.ID}`, { body }, [200]);
    history.push(body);
    this.holders.delete(state);
    await this.request(state, { method: 'UNLOCK', body: lock }, [200]);
  }

  private async request(path: string, options: RequestOptions, expected: number[]) {
    const answer = await waitFor(`an answer about ${path}`, async () => {
      const server = this.servers[this.requests++ % this.servers.length]!;
      const attempt = await server
        .fetch(`/state/${path}`, options)
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => undefined);
      if (attempt && attempt.status !== 503) return attempt;
      this.unanswered++;
      await sleep(100);
    });
    if (!expected.includes(answer.status)) this.problems.push(`${path}: ${answer.status} ${answer.text}`);
    return answer;
  }
}

async function storedEvents(url: string): Promise<string[]> {
  const store = await openEventStore({ dataDirectory: '', url });
  onCleanup(() => store.close());
  const events = [];
  for await (const { stream, revision, type } of scanLog(store))
    if (type !== 'Pack') events.push(`${stream}/${revision}`);
  return events;
}

describeWithTools(['postgres'], 'two servers on one PostgreSQL', () => {
  it('keep every lock and write of racing clients while one is killed and the database crashes', async () => {
    const postgres = await Postgres.start();
    const shared = {
      TFLEDGER_STORE: await postgres.createDatabase(),
      TFLEDGER_MASTER_KEY: randomBytes(32).toString('base64'),
      TFLEDGER_ADMIN_TOKEN: randomUUID(),
    };
    const servers = await Promise.all([Ledger.start(shared), Ledger.start(shared)]);
    const race = new Race(servers);
    onCleanup(() => (race.running = false));
    const clients = Promise.all(
      Array.from({ length: CLIENTS }, (_, index) => race.client(STATES[index % STATES.length]!)),
    );
    const moreWrites = (target = race.writes + WRITES_BETWEEN_FAULTS) =>
      waitFor('more writes', () => race.writes >= target || race.problems.length > 0);

    await moreWrites();
    await servers[0].kill();
    await moreWrites();
    await servers[0].restart();
    await moreWrites();
    await postgres.stop();
    const unanswered = race.unanswered;
    await waitFor('clients to meet the outage', () => race.unanswered > unanswered + CLIENTS);
    await postgres.resume();
    await moreWrites();
    race.running = false;
    await clients;
    expect(race.problems).toEqual([]);

    for (const { url, token } of servers) {
      const client = new LedgerClient({ url, token });
      const projected = await client.audit.log().all();
      expect(projected.map(({ stream, revision }) => `${stream}/${revision}`)).toEqual(
        await storedEvents(shared.TFLEDGER_STORE),
      );
      for (const [state, history] of race.acknowledged) {
        const versions = await client.states.versions(state).all();
        const exports = versions.map(({ version }) => client.states.export(state, { at: `${version}` }));
        expect((await Promise.all(exports)).map((bytes) => Buffer.from(bytes).toString())).toEqual(history);
      }
      expect(await client.audit.verify()).toMatchObject({ ok: true });
    }
  });
});
