import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { Option } from 'commander';
import type { LedgerClient } from '#client';
import { didYouMean, LedgerError, messageOf } from '#core';

export interface SqlOptions {
  readonly file?: string;
  readonly example?: string;
}

export const fileOption = (): Option =>
  new Option('-f, --file <file>', 'take the SQL from a file, or with - from standard input');

export const exampleOption = (): Option =>
  new Option('--example <name>', 'take the SQL of an example; "tfledger query --tables" lists them');

async function fromFile(file: string): Promise<string> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding.js');
  try {
    return legacyHookDecode(await (file === '-' ? buffer(process.stdin) : readFile(file))).replace(
      /\r\n?/g,
      '\n',
    );
  } catch (error) {
    throw new LedgerError('invalid', 'cannot_read', `The SQL cannot be read: ${messageOf(error)}`);
  }
}

async function ofExample(client: LedgerClient, name: string): Promise<string> {
  const { examples } = await client.query.tables();
  const found = examples.find((example) => example.name === name);
  if (found) return found.sql;
  const names = examples.map((example) => example.name);
  throw new LedgerError('not-found', 'unknown_example', `There is no example named ${name}.`, {
    remedy: didYouMean(name, names, `There are ${names.join(', ')}.`),
  });
}

/** The SQL of a command: its argument, a file or an example. */
export async function readSql(
  client: LedgerClient,
  given: string | undefined,
  { file, example }: SqlOptions,
): Promise<string> {
  if ([given, file, example].filter((one) => one !== undefined).length !== 1) {
    throw new LedgerError(
      'invalid',
      'bad_arguments',
      'Give the SQL once: as an argument, or with --file or --example.',
      {
        remedy: 'See the tables and examples with: tfledger query --tables',
      },
    );
  }
  if (example !== undefined) return ofExample(client, example);
  return given === undefined || given === '-' ? fromFile(file ?? '-') : given;
}
