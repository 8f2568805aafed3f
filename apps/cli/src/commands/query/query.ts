import { Option, type Command } from 'commander';
import type { QuerySchema } from '#contract';
import { withLedger } from '../../connection.js';
import { ledgerCommand, scopeOption, type CommonOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report } from '../../output/terminal.js';
import { printRows } from '../../query/print-rows.js';
import { exampleOption, fileOption, readSql, type SqlOptions } from '../../query/read-sql.js';

interface QueryOptions extends CommonOptions, SqlOptions {
  readonly at?: string;
  readonly scope?: string;
  readonly csv?: boolean;
  readonly jsonl?: boolean;
  readonly tables?: boolean;
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function renderSchema({ tables, examples, limits }: QuerySchema): string[] {
  return [
    ...tables.flatMap(({ name, description, columns }) => [
      `${name}: ${description}`,
      ...indented(
        table(columns, '', {
          NAME: (column) => column.name,
          TYPE: (column) => column.type,
          ABOUT: (column) => column.description,
        }).slice(1),
      ),
      '',
    ]),
    ...examples.flatMap(({ name, question, sql }) => [
      `--example ${name}: ${question}`,
      ...indented(sql.split('\n')),
      '',
    ]),
    `A query may take ${limits.seconds} s and ${limits.memoryMb} MB, and give ${limits.rows} rows. ${limits.concurrency} run at once.`,
  ];
}

export function queryCommand(): Command {
  return ledgerCommand('query', 'ask every state a question in SQL')
    .argument('[sql]', "one SELECT, in SQLite's dialect")
    .addOption(fileOption())
    .addOption(exampleOption())
    .option('--at <when>', 'ask of a time such as 2026-03-01T14:30Z, or an age such as 2d')
    .addOption(scopeOption("only these states, such as 'prod/*'"))
    .addOption(new Option('--csv', 'print CSV').conflicts(['json', 'jsonl']))
    .addOption(new Option('--jsonl', 'print a line of JSON for each row').conflicts('json'))
    .option('--tables', 'describe the tables, and show the examples and limits')
    .action((given: string | undefined, options: QueryOptions) =>
      withLedger(options, async ({ client }) => {
        if (options.tables) return report(options, await client.query.tables(), renderSchema);
        const { at, scope } = options;
        const rows = await client.query.stream({ sql: await readSql(client, given, options), at, scope });
        await printRows(rows, (['csv', 'json', 'jsonl'] as const).find((name) => options[name]) ?? 'table');
      }),
    );
}
