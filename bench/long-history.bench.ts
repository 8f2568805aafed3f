// Whether anything slows down as a history grows a hundredfold.
import type { Ledger } from '../test/support/index.js';
import { Backend, ledgerWith, settle, timeColdRead } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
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

async function subjectWith(size: number, versions: number): Promise<Subject> {
  const history = new History(size);
  return { history, versions, ledger: await ledgerWith(history, versions) };
}

export default async function* ({ sizes, versions, rounds }: BenchOptions): AsyncIterable<Comparison> {
  const size = Math.min(...sizes);
  const short = await subjectWith(size, versions);
  const long = await subjectWith(size, versions * GROWTH);
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    const times = await interleave(rounds, { ours: () => operation(long), peer: () => operation(short) });
    const what = `${name} after ${count(long.versions)} versions of ${count(size)} instances`;
    yield { ...times, what, unit: 'ms', peerName: `after ${count(versions)}`, target: 2 };
  }
}
