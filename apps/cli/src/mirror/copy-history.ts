import type { LedgerClient } from '#client';
import type { CopyOutcome, Mirror } from '#contract';
import type { Downloads, Probe } from './downloads.js';
import type { LockInfo } from './lock-spans.js';
import type { LeftOut, Tally } from './outcome.js';
import { pendingVersions } from './pending.js';
import { isLasting, type History, type StoredVersion } from './source.js';
import { Writers } from './writers.js';

/** Hears of each version as it is dealt with. */
export interface Progress {
  copied(): void;
  /** It is told before the mirror moves on, so that even a killed command has said so. */
  leftOut(state: string, version: LeftOut): void;
}

export interface Copying {
  readonly client: LedgerClient;
  readonly downloads: Downloads;
  readonly progress: Progress;
  readonly stop: AbortSignal;
}

const OLDER = { code: 'older', reason: 'A recorded run had copied a later version first.' };
const BEFORE_FIRST = {
  code: 'before_first',
  reason: 'It is older than the first version, which a recorded run copied.',
};

/**
 * Sends the versions that the mirror lacks, oldest first. `history` must have been listed after `mirror` was read.
 * It fails at the first version that may yet be had, and if the newest is left out. Resolves with the state's version.
 */
export async function copyHistory(
  { client, downloads, progress, stop }: Copying,
  mirror: Mirror,
  history: History,
  tally: Tally,
  probe?: Probe,
): Promise<number> {
  const { state, location, version: after } = mirror;
  const warn = (warning: string): void =>
    void (tally.warnings.includes(warning) || tally.warnings.push(warning));
  const writers = new Writers(downloads.source, history, warn);
  // An earlier attempt may have got this far.
  const told = new Set(tally.leftOut.map(({ id }) => id));
  const leaveOut = ({ id, time }: StoredVersion, why: Pick<LeftOut, 'code' | 'reason'>): void => {
    if (told.has(id)) return;
    tally.leftOut.push({ id, time, ...why });
    progress.leftOut(state, { id, time, ...why });
  };
  const load = async (version: StoredVersion): Promise<[Buffer | undefined, LockInfo | undefined]> => {
    const bytes = (version.id === probe?.id && probe.bytes) || (await downloads.read(history.key, version));
    return [bytes, bytes && (await writers.of(version))];
  };

  let [follows, newest, hasMatched] = [mirror.listed?.id, after, mirror.listed !== undefined];
  for await (const [version, loaded] of downloads.inOrder(
    pendingVersions(history.versions, mirror.listed),
    load,
  )) {
    stop.throwIfAborted();
    const { id, time } = version;
    const current = version === history.versions.at(-1);
    let copied: CopyOutcome;
    try {
      if (loaded.status === 'rejected') throw loaded.reason;
      const [bytes, { who, operation } = {}] = loaded.value;
      copied = await client.mirrors.copyListed(state, bytes, {
        location,
        after,
        id,
        time,
        server: downloads.source.server,
        follows,
        current,
        who,
        operation,
      });
    } catch (error) {
      if (!isLasting(error) || current) throw error;
      leaveOut(version, { code: error.code, reason: error.message });
      continue;
    }
    const { outcome, lineageChange } = copied;
    if (outcome === 'added' || outcome === 'known') {
      tally[outcome]++;
      hasMatched = true;
    }
    if (outcome === 'older' && version.size > 0) leaveOut(version, hasMatched ? OLDER : BEFORE_FIRST);
    if (lineageChange)
      warn(
        `Version ${copied.version} has another lineage than the one before, so it may be an unrelated state.`,
      );
    [follows, newest] = [id, Math.max(newest, copied.version)];
    progress.copied();
  }
  return newest;
}
