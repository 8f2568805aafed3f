import type { Command } from 'commander';
import type { RevealQuery, SearchHit } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, revealOption, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { remark, report } from '../../output/terminal.js';

function showVersions({ firstVersion, lastVersion, current }: SearchHit): string {
  if (current) return `${firstVersion} to now`;
  return firstVersion === lastVersion ? `${firstVersion}` : `${firstVersion} to ${lastVersion}`;
}

/** The same whether or not the value is a secret, so that it confirms no guess. */
const NOT_FOUND =
  'Not found among the whole values that are shown. Hidden values are not searched, unless you pass --reveal.';

function render(hits: SearchHit[], { reveal }: RevealQuery): string[] {
  return table(hits, reveal ? 'Not found. Search matches whole values.' : NOT_FOUND, {
    STATE: (hit) => hit.state,
    ADDRESS: showObject,
    PATH: (hit) => hit.path,
    VERSIONS: showVersions,
  });
}

export function searchCommand(): Command {
  return ledgerCommand('search', 'find an id or any other value, in all states and all history')
    .argument('<value>', 'a whole attribute value')
    .option('--state <name>', 'search only this state')
    .addOption(revealOption())
    .action(async (value: string, options: StateOptions & RevealQuery) => {
      const query = { value, state: options.state, reveal: options.reveal };
      const hits = await withLedger(options, ({ client }) => client.resources.search(query).all());
      report(options, hits, () => render(hits, options));
      if (options.json && hits.length === 0 && !options.reveal) remark(NOT_FOUND);
    });
}
