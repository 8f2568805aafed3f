import type { Command } from 'commander';
import type { RevealQuery, SearchHit } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, revealOption, type StateOptions } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { report } from '../../output/terminal.js';

function showVersions({ firstVersion, lastVersion, current }: SearchHit): string {
  if (current) return `${firstVersion} to now`;
  return firstVersion === lastVersion ? `${firstVersion}` : `${firstVersion} to ${lastVersion}`;
}

function render(hits: SearchHit[]): string[] {
  return table(hits, 'Not found. Search matches whole values, and secrets only with --reveal.', {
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
      report(
        options,
        await withLedger(options, ({ client }) => client.resources.search(query).all()),
        render,
      );
    });
}
