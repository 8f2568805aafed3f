import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { counted, report } from '../../output/terminal.js';
import { requireConfirmation } from '../../prompt.js';

export function rotateKeyCommand(): Command {
  return ledgerCommand('rotate-key', 'replace the master key with TFLEDGER_NEW_MASTER_KEY').action(
    async (options: CommonOptions) => {
      await requireConfirmation(
        'Is the new key saved somewhere safe, and in TFLEDGER_NEW_MASTER_KEY on every running server?',
        options,
      );
      const result = await withLedger(options, ({ client }) => client.admin.rotateMasterKey());
      report(options, result, ({ rewrapped }) => [
        `Rewrapped ${counted(rewrapped, 'key')}. Only the new master key opens the store now.`,
        'Put it in TFLEDGER_MASTER_KEY, or in the master.key file, and unset TFLEDGER_NEW_MASTER_KEY.',
        'Earlier backups still need the old key.',
      ]);
    },
  );
}
