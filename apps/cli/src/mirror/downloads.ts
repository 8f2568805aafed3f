import { Semaphore } from 'async-mutex';
import { LedgerError } from '#core';
import { isLasting, type History, type Source, type StoredVersion } from './source.js';
import { beginsLikeState, notAState, requireState } from './state-content.js';

const MB = 1024 * 1024;
/** What all downloads together may hold. A larger version has it alone. */
const BUDGET_BYTES = 64 * MB;
/** The semaphore takes a step for each free unit at every release, so the units must be few. */
const UNIT_BYTES = 64 * 1024;
const MAX_VERSION_BYTES = 1024 * MB;
const START_BYTES = 16 * 1024;
/** Above these sizes, an object's start is looked at before the rest is fetched. */
const TRUSTED_BYTES = { likelyState: 4 * MB, other: 64 * 1024 };
/** How many of an object's versions may fail to be a state before it is taken for something else. */
const MAX_PROBES = { likelyState: 20, other: 3 };
const MAX_KEPT_BYTES = MB;

/** A version that has been read already. */
export interface Probe {
  readonly id: string;
  readonly bytes?: Buffer;
}

type Settled<Value> = PromiseSettledResult<Value>;

/** Reads versions within one budget of memory. */
export class Downloads {
  private readonly budget = new Semaphore(weightOf(BUDGET_BYTES));

  /** `readAhead` is how many versions of one state are fetched at a time. */
  constructor(
    readonly source: Source,
    private readonly readAhead: number,
  ) {}

  /** Undefined where the backend held no state. The caller must be within `inOrder` or `holding`. */
  async read(
    key: string,
    version: StoredVersion,
    trustedBytes = TRUSTED_BYTES.likelyState,
  ): Promise<Buffer | undefined> {
    const { size } = version;
    if (size === 0) return undefined;
    if (size > trustedBytes && !beginsLikeState(await this.source.read(key, version, START_BYTES)))
      throw notAState('It does not begin like one.');
    if (size > MAX_VERSION_BYTES)
      throw new LedgerError('too-large', 'state_too_large', 'It is larger than 1 GiB.');
    return this.source.read(key, version);
  }

  holding<Result>({ size }: StoredVersion, use: () => Promise<Result>): Promise<Result> {
    return this.budget.runExclusive(use, weightOf(size));
  }

  /** Shows that an object is a state, by the newest version that is one. Otherwise it fails as its newest version did. */
  async probe({ key, versions }: History): Promise<Probe> {
    const kind = key.includes('.tfstate') ? 'likelyState' : 'other';
    let failure: LedgerError | undefined;
    for (const version of versions
      .filter(({ size }) => size > 0)
      .slice(-MAX_PROBES[kind])
      .reverse()) {
      try {
        return await this.holding(version, async () => {
          const bytes = (await this.read(key, version, TRUSTED_BYTES[kind])) as Buffer;
          requireState(bytes);
          return { id: version.id, bytes: bytes.length <= MAX_KEPT_BYTES ? bytes : undefined };
        });
      } catch (error) {
        if (!isLasting(error)) throw error;
        failure ??= error;
      }
    }
    throw failure ?? notAState('It is empty.');
  }

  /**
   * Loads ahead, and gives the results in order. The budget is granted in the order of asking, so the version that a
   * state needs next never waits for room that its later ones hold.
   */
  async *inOrder<Value>(
    versions: readonly StoredVersion[],
    load: (version: StoredVersion) => Promise<Value>,
  ): AsyncGenerator<[StoredVersion, Settled<Value>]> {
    let isWanted = true;
    const start = async (
      version: StoredVersion,
    ): Promise<{ result?: Settled<Value>; release: () => void }> => {
      const [, release] = await this.budget.acquire(weightOf(version.size));
      const [result] = isWanted ? await Promise.allSettled([load(version)]) : [];
      return { result, release };
    };
    const window = versions.slice(0, this.readAhead).map(start);
    try {
      for (const [index, version] of versions.entries()) {
        const { result, release } = await (window[0] as (typeof window)[number]);
        yield [version, result as Settled<Value>];
        release();
        void window.shift();
        const next = versions[index + this.readAhead];
        if (next) window.push(start(next));
      }
    } finally {
      isWanted = false;
      await Promise.all(window.map(async (started) => (await started).release()));
    }
  }
}

function weightOf(size: number): number {
  return Math.ceil(Math.min(Math.max(size, 1), BUDGET_BYTES) / UNIT_BYTES);
}
