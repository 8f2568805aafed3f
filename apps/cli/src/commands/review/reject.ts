import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, reasonOption, type CommonOptions } from '../../options.js';
import { report } from '../../output/terminal.js';
import { showReview } from '../../review/report.js';

export function rejectCommand(): Command {
  return ledgerCommand('reject', 'reject a plan, or take back your approval of it')
    .argument('<run>', 'its id, or the start of it')
    .addOption(reasonOption().makeOptionMandatory())
    .action(async (id: string, options: CommonOptions & { readonly reason: string }) => {
      report(
        options,
        await withLedger(options, ({ client }) => client.review.reject(id, options.reason)),
        showReview,
      );
    });
}
