import type { Command } from 'commander';
import { findServer, withLedger } from '../../connection.js';
import { stateCommand, type StateOptions } from '../../options.js';
import { remark, report } from '../../output/terminal.js';

interface UiOptions extends StateOptions {
  readonly open: boolean;
}

async function openUi(options: UiOptions): Promise<void> {
  const isServed = (await findServer()) !== undefined;
  await withLedger(options, async ({ client, url }) => {
    const { code, expiresAt } = await client.access.createSignInCode();
    const { state } = options;
    const view = state === undefined ? '' : `history?state=${encodeURIComponent(state)}`;
    const link = `${url}/ui/${view}#sign-in=${code}`;
    const stopped =
      isServed || new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));

    remark('This link signs you in. It works once, within five minutes.');
    report(options, { url: link, expiresAt }, () => [link]);
    if (options.open) {
      const { default: open } = await import('open');
      await open(link).catch(() => remark('No browser could be started. Open the link yourself.'));
    }
    if (!isServed) remark('No server is running, so this command serves the UI. Stop it with Ctrl-C.');
    await stopped;
  });
}

export function uiCommand(): Command {
  return stateCommand('ui', 'open the web UI in a browser, signed in')
    .option('--no-open', 'only print the link')
    .action(openUi);
}
