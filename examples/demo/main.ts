// `npm run demo`: builds a history in a temporary ledger, and serves the UI on it until Ctrl-C.
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { messageOf } from '#core';
import { cleanUp, CLI_PATH, installTools } from '../../test/support/index.js';
import { buildDemo } from './history.js';

async function runDemo(): Promise<void> {
  const { values } = parseArgs({ options: { 'no-open': { type: 'boolean' } } });
  installTools(['base']);
  console.log('Building a history by running the engine against an API on loopback.\n');
  const { ledger } = await buildDemo((step) => console.log(`  ${step}`));

  // Unlike the engine, the browser needs this user's own environment.
  const env = {
    ...process.env,
    TFLEDGER_URL: ledger.url,
    TFLEDGER_TOKEN: ledger.token,
    TFLEDGER_STATE: undefined,
  };
  console.log(`\nThe UI is at ${ledger.url}/ui/\n`);
  spawnSync(process.execPath, [CLI_PATH, 'ui', ...(values['no-open'] ? ['--no-open'] : [])], {
    env,
    stdio: 'inherit',
  });
  console.log(
    [
      '\nTo use the command line on the same data, or to sign in again:\n',
      `  export TFLEDGER_URL=${ledger.url} TFLEDGER_TOKEN=${ledger.token} TFLEDGER_STATE=prod/shop`,
      `  alias tfledger='node ${CLI_PATH}'`,
      '\nCtrl-C stops the demo and deletes its data.',
    ].join('\n'),
  );
  await ledger.process.finished;
}

const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
try {
  await Promise.race([runDemo(), stopped]);
} catch (error) {
  console.error(`Error: ${messageOf(error)}`);
  process.exitCode = 1;
}
await cleanUp();
process.exit();
