import type { Command } from 'commander';
import { withLedger } from '../../connection.js';
import { ledgerCommand, reasonOption, type CommonOptions } from '../../options.js';
import { showCommit } from '../../output/runs.js';
import { report } from '../../output/terminal.js';
import { showReview } from '../../review/report.js';

export function approveCommand(): Command {
  return ledgerCommand(
    'approve',
    'approve exactly the changes of a plan; read them first with "tfledger run"',
  )
    .argument('<run>', 'its id, or the start of it')
    .addOption(reasonOption())
    .action((id: string, options: CommonOptions & { readonly reason?: string }) =>
      withLedger(options, async ({ client }) => {
        const review = await client.review.approve(id, options.reason);
        const { state, planner, actor, git, effects } = await client.runs.get(review.run);
        const from = git ? `, from ${showCommit(git)}` : '';
        report(options, review, () => [
          `The plan of ${planner ?? actor} for ${state}${from}: ${effects?.text}.`,
          ...showReview(review),
        ]);
      }),
    );
}
