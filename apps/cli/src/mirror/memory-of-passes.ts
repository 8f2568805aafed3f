import { LRUCache } from 'lru-cache';
import { hasNews, type Outcome } from './outcome.js';
import type { History } from './source.js';

/** Each confirmation adds to the log. */
const REVISIT_MS = 60 * 60_000;
const MAX_REMEMBERED = 200_000;

interface Seen {
  readonly newest: string | undefined;
  /** What was last said of it. */
  readonly verdict: string;
  readonly dueAt: number;
}

function dueAfter({ status, code }: Outcome): number {
  if (status === 'failed') return 0;
  return code === 'not_importable' ? Infinity : REVISIT_MS;
}

/** What a follower knows of each object, so that an unchanged one costs no request and no line. */
export class MemoryOfPasses {
  private readonly seen = new LRUCache<string, Seen>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

  constructor(private readonly now: () => number) {}

  isDue({ location, versions }: History): boolean {
    const seen = this.seen.get(location);
    return !seen || seen.newest !== versions.at(-1)?.id || this.now() >= seen.dueAt;
  }

  /** Returns whether the outcome is worth telling. */
  note(outcome: Outcome, history: History | undefined): boolean {
    const { location, status, code, added, known, leftOut } = outcome;
    const [before, newest] = [this.seen.get(location), history?.versions.at(-1)?.id];
    const verdict = `${status} ${code}`;
    this.seen.set(location, { newest, verdict, dueAt: this.now() + dueAfter(outcome) });
    if (!before) return hasNews(outcome);
    return (
      added + known + leftOut.length > 0 ||
      before.verdict !== verdict ||
      (before.newest !== newest && code !== 'not_importable')
    );
  }
}
