import type { LedgerClient } from '#client';
import { LedgerError, stringifyJson } from '#core';
import type { CommonOptions } from '../common-options.js';
import { hasLedger, withLedger } from '../connection.js';
import { counted, print, printLines, remark, report } from '../output/terminal.js';
import { stopOnFirstSignal } from '../stop-signal.js';
import { Downloads } from './downloads.js';
import { follow } from './follow.js';
import { mirrorSource, type Pass } from './mirror-source.js';
import { workspaceRoots } from './names.js';
import { NamePreview } from './naming.js';
import { openSource } from './open-source.js';
import { hasNews, isNoState, type Outcome } from './outcome.js';
import { ProgressLines } from './progress.js';
import { isState, showHeadline, showOutcome, showOutcomes } from './report.js';

/** A bucket may hold millions of other things. */
const MAX_LISTED_OTHERS = 10_000;
const EXIT_INTERRUPTED = 130;

export interface MirrorOptions extends CommonOptions {
  readonly into?: string;
  readonly follow?: boolean;
  /** In milliseconds. */
  readonly interval: number;
  readonly dryRun?: boolean;
  readonly concurrency: number;
  readonly workspaceKeyPrefix?: readonly string[];
}

async function once(
  pass: Omit<Pass, 'onOutcome'>,
  progress: ProgressLines,
  options: MirrorOptions,
): Promise<void> {
  const outcomes: Outcome[] = [];
  let others = 0;
  const onOutcome = (outcome: Outcome): void => {
    progress.finished(
      isState(outcome) && hasNews(outcome) && !options.dryRun ? showHeadline(outcome) : undefined,
    );
    if (!isNoState(outcome) || ++others <= MAX_LISTED_OTHERS) outcomes.push(outcome);
  };
  const [ending] = await Promise.allSettled([mirrorSource({ ...pass, onOutcome })]);

  outcomes.sort((a, b) => (a.location < b.location ? -1 : 1));
  if (ending.status === 'fulfilled' || outcomes.length > 0)
    report(options, outcomes, (all) => showOutcomes(all, options.dryRun === true));
  if (others > MAX_LISTED_OTHERS)
    remark(`Skipped and not listed: ${counted(others - MAX_LISTED_OTHERS, 'more object')}.`);
  if (pass.stop.aborted) {
    remark('Stopped. The same command goes on from here.');
    process.exitCode = EXIT_INTERRUPTED;
  } else if (ending.status === 'rejected') {
    throw ending.reason;
  } else if (outcomes.some(({ status }) => status === 'failed')) {
    throw new LedgerError('unavailable', 'mirror_incomplete', 'Some states are not up to date.', {
      remedy: 'Their reasons are listed. The same command goes on where each stopped.',
    });
  } else if (!outcomes.some(isState)) {
    throw new LedgerError(
      'not-found',
      'nothing_to_mirror',
      `${pass.downloads.source.url} has no state that can be mirrored.`,
      {
        remedy:
          outcomes.length > 0
            ? 'What was skipped is listed, with the reasons.'
            : 'Check the bucket and the prefix, or the path.',
      },
    );
  }
}

export async function runMirror(given: string, options: MirrorOptions): Promise<void> {
  const { concurrency, into = '', dryRun } = options;
  const stopping = new AbortController();
  const stop = stopping.signal;
  const source = await openSource(given, {
    concurrency,
    roots: workspaceRoots(options.workspaceKeyPrefix),
    stop,
  });
  const run = (client: LedgerClient | undefined): Promise<void> => {
    stopOnFirstSignal(stopping);
    const progress = new ProgressLines();
    const preview = dryRun ? new NamePreview(client) : undefined;
    const pass = {
      client,
      downloads: new Downloads(source, concurrency),
      progress,
      stop,
      into,
      preview,
      concurrency,
    };
    if (!options.follow) return once(pass, progress, options);
    const onOutcome = (outcome: Outcome): void =>
      options.json ? print(stringifyJson(outcome)) : printLines(showOutcome(outcome));
    return follow({ ...pass, onOutcome }, options.interval);
  };
  await (dryRun && !hasLedger(process.env)
    ? run(undefined)
    : withLedger(options, ({ client }) => run(client)));
}
