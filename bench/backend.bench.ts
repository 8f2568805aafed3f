// One write and one read over the http backend, beside a server that does nothing and beside PostgreSQL.
import { cleanUp } from '../test/support/index.js';
import { Backend, settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave } from './support/measure.js';
import { PgBackend } from './support/pg-backend.js';
import { History } from './workload/history.js';

const WRITES_PER_ROUND = 3;

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  for (const workload of workloads) {
    const { size, versions, rounds } = workload;
    const ledger = await histories.serve(workload);
    const [ours, bare, postgres] = [Backend.of(ledger), await Backend.bare(), await PgBackend.start()];
    const history = new History(size, versions);
    let state = history.next();

    const write = (): Promise<number> => ours.timeWrite(state).finally(() => settle(ledger));
    const writers = {
      ours: write,
      bare: () => bare.timeWrite(state),
      postgres: () => postgres.timeWrite(state),
    };
    await interleave(1, writers);
    const writes = await interleave(
      Math.min(versions, rounds * WRITES_PER_ROUND),
      writers,
      () => (state = history.next()),
    );
    const reads = await interleave(rounds, {
      ours: () => ours.timeRead(state),
      bare: () => bare.timeRead(state),
      postgres: () => postgres.timeRead(),
    });

    const at = `${count(size)} instances`;
    const written = { what: `Write, ${at}`, unit: 'ms', ours: writes.ours } as const;
    yield { ...written, peerName: 'a server that does nothing', peer: writes.bare };
    yield { ...written, peerName: 'PostgreSQL overwrite', peer: writes.postgres, target: 0.5 };
    const read = { what: `Read, ${at}`, unit: 'ms', ours: reads.ours } as const;
    yield { ...read, peerName: 'a server that does nothing', peer: reads.bare };
    yield { ...read, peerName: 'PostgreSQL SELECT', peer: reads.postgres, target: 1 };

    if (workload === workloads[0]) {
      const writeChanging = (changes: number) => (): Promise<number> => {
        state = history.next(changes);
        return write();
      };
      const times = await interleave(rounds, { ours: writeChanging(1), peer: writeChanging(size / 2) });
      yield {
        ...times,
        what: `Write that changes one of ${at}`,
        unit: 'ms',
        peerName: 'one that changes half',
      };
    }
    await cleanUp();
  }
}
