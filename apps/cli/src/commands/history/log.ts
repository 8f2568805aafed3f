import type { Command } from 'commander';
import type { LogEvent, LogQuery, ObjectIdentity } from '#contract';
import { stringifyJson, type JsonValue } from '#core';
import { withLedger } from '../../connection.js';
import { repeatable, stateCommand } from '../../options.js';
import { showObject } from '../../output/changes.js';
import { print, printJson, showTime } from '../../output/terminal.js';
import { acrossStatesOption, failIfScopeIsPartial, type ScopeOptions } from '../../scope.js';
import type { LedgerClient } from '#client';

interface LogOptions extends ScopeOptions, LogQuery {
  readonly all?: boolean;
  readonly follow?: boolean;
  readonly jsonl?: boolean;
}

/** Fields that only the JSON output shows. */
const UNSHOWN_FIELDS = new Set(['lineage', 'size', 'lockId']);

function showField([name, value]: [string, JsonValue]): string {
  if (name === 'objects' && Array.isArray(value))
    return (value as unknown as ObjectIdentity[]).map(showObject).join(', ');
  return `${name}=${typeof value === 'string' ? value : stringifyJson(value)}`;
}

function showEvent(event: LogEvent, withState: boolean): string {
  const fields = Object.entries(event.data).filter(([name]) => !UNSHOWN_FIELDS.has(name));
  const details = [
    ...fields.map(showField),
    event.runId && `run=${event.runId}`,
    event.note && JSON.stringify(event.note),
  ];
  const columns = [showTime(event.time), withState && event.state, event.type.padEnd(17), event.actor];
  return [...columns, details.filter(Boolean).join(' ')].filter(Boolean).join('  ');
}

async function printLog(client: LedgerClient, options: LogOptions): Promise<void> {
  const { scope, run, actor, address, type, since, until } = options;
  const state = options.all ? undefined : options.state;
  const query = { state, scope, run, actor, address, type, since, until };
  // Following may begin before the state's first event.
  if (state !== undefined && !options.follow) await client.states.get(state);
  if (options.json && !options.follow && !options.jsonl)
    return printJson(await client.audit.log(query).all());

  for await (const event of options.follow ? client.audit.follow(query) : client.audit.log(query)) {
    print(options.json || options.jsonl ? stringifyJson(event) : showEvent(event, state === undefined));
  }
}

export function logCommand(): Command {
  return stateCommand('log', "print a state's events and those of its runs; with no state, all events")
    .option('--all', 'every state, whatever TFLEDGER_STATE says')
    .addOption(acrossStatesOption())
    .option('-f, --follow', 'keep printing new events; with --json, one object a line')
    .option('--jsonl', 'print JSON Lines, one event a line')
    .option('--run <id>', 'only this run: its id, or the start of it')
    .option('--actor <name>', 'only this actor')
    .option('--address <address>', 'only events that concern this module, resource or instance')
    .addOption(repeatable('--type <type>', 'only this type of event'))
    .option('--since <when>', 'a time, or an age such as 2d')
    .option('--until <when>', 'a time, or an age such as 2d')
    .action(async (options: LogOptions) => {
      await withLedger(options, ({ client }) => printLog(client, options));
      failIfScopeIsPartial(options);
    });
}
