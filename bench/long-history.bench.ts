// Whether anything slows down as a history grows a hundredfold.
import type { Ledger } from '../test/support/index.js';
import { Backend, settle, timeColdRead } from './support/backend.js';
import { type BenchOptions, type Comparison, count, describe } from './support/benchmark.js';
import type { HistoryShape } from './support/histories.js';
import { interleave, timeMs } from './support/measure.js';
import { History } from './workload/history.js';

const GROWTH = 100;

interface Subject {
  ledger: Ledger;
  history: History;
  versions: number;
}

const OPERATIONS: Record<string, (subject: Subject) => Promise<number>> = {
  Restart: ({ ledger }) => timeMs(() => ledger.restart().then(() => settle(ledger))),
  'Cold read': ({ ledger, versions }) => timeColdRead(ledger, versions),
  Lock: ({ ledger }) => Backend.of(ledger).timeLock(),
  Write: ({ ledger, history }) =>
    Backend.of(ledger)
      .timeWrite(history.next())
      .finally(() => settle(ledger)),
};

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  const subjectWith = async (shape: HistoryShape): Promise<Subject> => ({
    versions: shape.versions,
    history: new History(shape.size, shape.versions),
    ledger: await histories.serve(shape),
  });
  const [workload] = workloads;
  const { size, versions, rounds } = workload;
  const grown = { size, versions: versions * GROWTH, writeOnly: true };
  const [long, short] = [await subjectWith(grown), await subjectWith(workload)];
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    const times = await interleave(rounds, { ours: () => operation(long), peer: () => operation(short) });
    const what = `${name} after ${describe(grown)}`;
    yield { ...times, what, unit: 'ms', peerName: `after ${count(versions)}`, target: 2 };
  }
}
