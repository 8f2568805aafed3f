import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import { adminTokenPath, dataDirectory, masterKeyPath, postServerNotice } from '#local';
import { baseCommand, wholeNumber } from '../../options.js';
import { print } from '../../output/terminal.js';

const DEFAULT_PORT = 7780;

/**
 * Left alone, V8 lets garbage grow to several times the live heap, and whole state files hang on that garbage.
 * These trade processor time for memory. The second keeps the young generation as large as loading left it.
 */
const HEAP_FLAGS = ['--heap-growing-percent=100', '--semi-space-growth-factor=1'];

function printWelcome(url: string): void {
  const { env } = process;
  print(
    `tfledger is listening on ${url}`,
    '',
    `  Data:         ${env.TFLEDGER_STORE ? 'TFLEDGER_STORE' : dataDirectory(env)}`,
    `  Master key:   ${env.TFLEDGER_MASTER_KEY ? 'TFLEDGER_MASTER_KEY' : masterKeyPath()} (keep a copy: the data is unreadable without it)`,
    `  Admin token:  ${env.TFLEDGER_ADMIN_TOKEN ? 'TFLEDGER_ADMIN_TOKEN' : adminTokenPath()}`,
    `  Web UI:       ${url}/ui/ (tfledger ui opens it signed in)`,
    `  API:          ${url}/api/v1/docs`,
    '',
    'To connect, put this in your configuration:',
    '',
    '  terraform {',
    '    backend "http" {}',
    '  }',
    '',
    'and in another terminal run:',
    '',
    // `npm start` runs a checkout, whose command is not on PATH.
    ...(env.npm_lifecycle_event === 'start' ? [`  alias tfledger='node ${process.argv[1]}'`] : []),
    '  eval "$(tfledger env --state prod/network)"',
    '  terraform init    # add -migrate-state to bring an existing state',
  );
}

export function serveCommand(): Command {
  return baseCommand('serve', 'run the server')
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--port <port>', 'the port; 0 takes any free one', wholeNumber, DEFAULT_PORT)
    .action(async ({ host, port }: { host: string; port: number }) => {
      const { startServer } = await import('#server');
      for (const flag of HEAP_FLAGS) setFlagsFromString(flag);
      const server = await startServer({ host, port, env: process.env });
      const removeNotice = postServerNotice(dataDirectory(process.env), server);
      const stopped = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
      printWelcome(server.url);
      await stopped;
      removeNotice();
      await server.close();
    });
}
