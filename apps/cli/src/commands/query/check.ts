import type { Command } from 'commander';
import type { CheckStatus } from '#contract';
import { didYouMean, LedgerError } from '#core';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, scopeOption, type CommonOptions } from '../../options.js';
import { report, showTime } from '../../output/terminal.js';
import { renderChecks, settledChecks } from '../../query/checks-report.js';
import { exampleOption, fileOption, readSql, type SqlOptions } from '../../query/read-sql.js';

const BLOCKING = 'refuse a recorded apply that adds a violation, or on which the check cannot run';

interface AddOptions extends CommonOptions, SqlOptions {
  readonly scope?: string;
  readonly blocking?: boolean;
  readonly history?: boolean;
}

function addCommand(): Command {
  return ledgerCommand('add', 'save a query whose rows are violations, and run it')
    .argument('<name>', "the check's name")
    .argument('[sql]', 'one SELECT; its column "address" names the object')
    .addOption(fileOption())
    .addOption(exampleOption())
    .addOption(scopeOption("only these states, such as 'prod/*'"))
    .option('--blocking', BLOCKING)
    .option('--history', 'also run it on every earlier version, so that old violations say since when')
    .action((name: string, given: string | undefined, options: AddOptions) =>
      withLedger(options, async ({ client }) => {
        const { scope, blocking, history } = options;
        await client.checks.add({
          name,
          sql: await readSql(client, given, options),
          scope,
          blocking,
          history,
        });
        const added = await settledChecks(client, { check: name });
        const more = added.some(({ violations }) => violations > 0)
          ? [`See them with: tfledger checks ${name}`]
          : [];
        report(options, added[0], () => [...renderChecks(added), ...more]);
      }),
    );
}

function listCommand(): Command {
  return ledgerCommand('list', 'list the checks, each with its result').action(
    async (options: CommonOptions) => {
      report(options, await withLedger(options, ({ client }) => settledChecks(client, {})), renderChecks);
    },
  );
}

function named(checks: readonly CheckStatus[], name: string): CheckStatus {
  const found = checks.find((check) => check.name === name);
  if (found) return found;
  const names = checks.map((check) => check.name);
  throw new LedgerError('not-found', 'unknown_check', `There is no check named ${name}.`, {
    remedy: didYouMean(name, names, 'List them with: tfledger check list'),
  });
}

function showCommand(): Command {
  return ledgerCommand('show', "print a check's SQL")
    .argument('<name>', "the check's name")
    .action(async (name: string, options: CommonOptions) => {
      const check = named(await withLedger(options, ({ client }) => client.checks.list().all()), name);
      report(options, check, ({ sql, createdBy, createdAt }) => [
        `-- Added by ${createdBy} at ${showTime(createdAt)}`,
        ...sql.replaceAll('\t', '  ').trimEnd().split(/\r?\n/),
      ]);
    });
}

function setCommand(): Command {
  return ledgerCommand('set', 'make a check blocking or not')
    .argument('<name>', "the check's name")
    .option('--blocking', BLOCKING)
    .option('--no-blocking', 'only report')
    .action(async (name: string, options: CommonOptions & { readonly blocking?: boolean }) => {
      const { blocking } = options;
      if (blocking === undefined)
        throw new LedgerError('invalid', 'bad_arguments', 'Give --blocking or --no-blocking.');
      const check = await withLedger(options, ({ client }) => client.checks.setBlocking(name, blocking));
      report(options, check, () => [`${name} ${blocking ? 'is blocking' : 'only reports'}.`]);
    });
}

function removeCommand(): Command {
  return ledgerCommand('remove', 'remove a check')
    .argument('<name>', "the check's name")
    .action(async (name: string, options: CommonOptions) => {
      await withLedger(options, ({ client }) => client.checks.remove(name));
      report(options, { name, removed: true }, () => [`Removed ${name}.`]);
    });
}

export function checkCommand(): Command {
  return baseCommand('check', 'save queries that every version and plan is checked by')
    .addCommand(addCommand())
    .addCommand(listCommand())
    .addCommand(showCommand())
    .addCommand(setCommand())
    .addCommand(removeCommand());
}
