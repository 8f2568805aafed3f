import { InvalidArgumentError, Option, type Command } from 'commander';
import { isDuration, parseDurationMs } from '#core';
import type { MirrorOptions } from '../../mirror/run-mirror.js';
import { ledgerCommand, wholeNumber } from '../../options.js';

const MAX_CONCURRENCY = 128;
const [MIN_INTERVAL_MS, MAX_INTERVAL_MS] = [1000, 24 * 60 * 60_000];

function concurrency(text: string): number {
  const count = wholeNumber(text);
  if (count >= 1 && count <= MAX_CONCURRENCY) return count;
  throw new InvalidArgumentError(`It must be from 1 to ${MAX_CONCURRENCY}.`);
}

function intervalMs(text: string): number {
  const ms = isDuration(text) ? parseDurationMs(text) : 0;
  if (ms >= MIN_INTERVAL_MS && ms <= MAX_INTERVAL_MS) return ms;
  throw new InvalidArgumentError('It must be a duration from 1s to 1d, such as 5m.');
}

/** `prod` is taken for `prod/`: names are bound for good, and `prodnetwork` is never what was meant. */
function namePrefix(text: string): string {
  const parts = text.replace(/\/$/, '').split('/');
  if (parts.every((part) => /^[^\p{C}*?\\]+$/u.test(part) && !/^\.\.?$|^\s|\s$/.test(part)))
    return `${parts.join('/')}/`;
  throw new InvalidArgumentError('It must be the start of a state name, such as prod/.');
}

function workspacePrefixes(text: string, earlier: string[] = []): string[] {
  if (/^[^/]/.test(text)) return [...earlier, text];
  throw new InvalidArgumentError('It must not be empty, or begin with a slash.');
}

export function mirrorCommand(): Command {
  return ledgerCommand(
    'mirror',
    'copy the history of every state in a bucket or a directory; the states stay there',
  )
    .argument('<source>', 's3://BUCKET[/PREFIX], or a directory')
    .option('--into <prefix>', 'put this before each new name, such as prod/', namePrefix)
    .addOption(
      new Option('-f, --follow', 'keep copying new versions; with --json, one object a line').conflicts(
        'dryRun',
      ),
    )
    .addOption(
      new Option('--interval <duration>', 'the pause between the listings of --follow')
        .argParser(intervalMs)
        .default(60_000, '1m'),
    )
    .option('--dry-run', 'show the states and their names, and change nothing')
    .option('--concurrency <count>', 'how many downloads to run at a time', concurrency, 16)
    .option(
      '--workspace-key-prefix <prefix>',
      "a backend's workspace_key_prefix, beside env:; may be repeated",
      workspacePrefixes,
    )
    .action(async (source: string, options: MirrorOptions) =>
      (await import('../../mirror/run-mirror.js')).runMirror(source, options),
    );
}
