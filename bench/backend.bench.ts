// One write and one read over the http backend, beside a server that does nothing and beside PostgreSQL.
import { cleanUp, Ledger } from '../test/support/index.js';
import { Backend, settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave } from './support/measure.js';
import { PgBackend } from './support/pg-backend.js';
import { History } from './workload/history.js';

export default async function* ({ sizes, versions, rounds }: BenchOptions): AsyncIterable<Comparison> {
  for (const size of sizes) {
    const [ledger, bare, postgres] = [await Ledger.start(), await Backend.bare(), await PgBackend.start()];
    const ours = Backend.of(ledger);
    const history = new History(size);
    let state = history.next();

    const write = (): Promise<number> => ours.timeWrite(state).finally(() => settle(ledger));
    const writers = {
      ours: write,
      bare: () => bare.timeWrite(state),
      postgres: () => postgres.timeWrite(state),
    };
    await interleave(1, writers);
    const writes = await interleave(versions - 1, writers, () => (state = history.next()));
    const reads = await interleave(rounds, {
      ours: () => ours.timeRead(state),
      bare: () => bare.timeRead(state),
      postgres: () => postgres.timeRead(),
    });
    const writeChanging = (changes: number) => (): Promise<number> => {
      state = history.next(changes);
      return write();
    };
    const byChange = await interleave(rounds, { one: writeChanging(1), half: writeChanging(size / 2) });

    const at = `${count(size)} instances`;
    const written = { what: `Write, ${at}`, unit: 'ms', ours: writes.ours } as const;
    yield { ...written, peerName: 'a server that does nothing', peer: writes.bare };
    yield { ...written, peerName: 'PostgreSQL overwrite', peer: writes.postgres, target: 0.5 };
    const read = { what: `Read, ${at}`, unit: 'ms', ours: reads.ours } as const;
    yield { ...read, peerName: 'a server that does nothing', peer: reads.bare };
    yield { ...read, peerName: 'PostgreSQL SELECT', peer: reads.postgres, target: 1 };
    yield {
      what: `Write that changes one of ${at}`,
      unit: 'ms',
      ours: byChange.one,
      peerName: 'one that changes half',
      peer: byChange.half,
    };
    await cleanUp();
  }
}
