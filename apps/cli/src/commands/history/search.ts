import type { Command } from 'commander';
import type { AtQuery, PartSearchHit, RevealQuery, SearchHit } from '#contract';
import { LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { ledgerCommand, revealOption } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { table } from '../../output/table.js';
import { remark, report } from '../../output/terminal.js';
import { acrossStatesOption, type ScopeOptions } from '../../scope.js';

interface SearchOptions extends ScopeOptions, AtQuery, RevealQuery {
  readonly contains?: string;
}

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

function partsNotFound({ at, reveal }: SearchOptions): string {
  const where = `Not found in the addresses and values of ${at === undefined ? 'the newest versions' : `the versions at ${at}`}.`;
  return reveal ? where : `${where} Hidden values are not searched, unless you pass --reveal.`;
}

function renderParts(hits: PartSearchHit[], options: SearchOptions): string[] {
  return table(hits, partsNotFound(options), {
    STATE: (hit) => hit.state,
    ADDRESS: showObject,
    PATH: (hit) => hit.path || '(address)',
    VALUE: (hit) => hit.value,
  });
}

async function searchWhole(value: string, options: SearchOptions): Promise<void> {
  const { state, scope, reveal, at } = options;
  if (at !== undefined)
    throw new LedgerError(
      'invalid',
      'bad_search',
      'A whole value is sought in all history, so --at does not apply.',
      {
        remedy: 'Leave out --at, or search with --contains TEXT.',
      },
    );
  const hits = await withLedger(options, ({ client }) =>
    client.resources.search({ value, state, scope, reveal }).all(),
  );
  report(options, hits, () => render(hits, options));
  if (options.json && hits.length === 0 && !reveal) remark(NOT_FOUND);
}

async function searchParts(contains: string, options: SearchOptions): Promise<void> {
  const { state, scope, reveal, at } = options;
  const query = { contains, state, scope, reveal, at };
  const hits = await withLedger(options, ({ client }) => client.resources.searchParts(query).all());
  report(options, hits, () => renderParts(hits, options));
  if (options.json && hits.length === 0 && !reveal) remark(partsNotFound(options));
}

function search(value: string | undefined, options: SearchOptions): Promise<void> {
  const { contains } = options;
  if (value !== undefined && contains === undefined) return searchWhole(value, options);
  if (value === undefined && contains !== undefined) return searchParts(contains, options);
  throw new LedgerError('invalid', 'bad_search', 'Give either a whole value or --contains TEXT.', {
    remedy: 'For example: tfledger search i-0abc123, or: tfledger search --contains payments',
  });
}

export function searchCommand(): Command {
  return ledgerCommand('search', 'find a whole value in all states and all history, or a part of one')
    .argument('[value]', 'a whole attribute value, such as an id')
    .option(
      '--contains <text>',
      "find parts of values and addresses, ignoring case, in each state's newest version",
    )
    .option('--state <name>', 'search only this state')
    .addOption(acrossStatesOption())
    .option(
      '--at <when>',
      'with --contains: the versions of a time or an age such as 2d; with --state, also a version',
    )
    .addOption(revealOption())
    .action(search);
}
