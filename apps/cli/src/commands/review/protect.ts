import { Option, type Command } from 'commander';
import { demandsOf } from '#contract';
import { inScope } from '#core';
import { withLedger } from '../../connection.js';
import { ledgerCommand, repeatable, wholeNumber, type CommonOptions } from '../../options.js';
import { counted, remark, report } from '../../output/terminal.js';

interface ProtectOptions extends CommonOptions {
  readonly approvals: number;
  readonly approver?: string[];
  readonly require?: string[];
  readonly branch?: string;
  readonly clean?: boolean;
  /** False with `--no-doubts`. */
  readonly doubts: boolean;
}

export function protectCommand(): Command {
  return ledgerCommand('protect', 'take only approved applies on some states; it replaces what that glob had')
    .argument('<glob>', "the states, in quotes, such as 'prod/*'")
    .addOption(
      new Option('--approvals <number>', 'how many must approve a plan, besides its planner')
        .argParser(wholeNumber)
        .default(1),
    )
    .addOption(
      repeatable(
        '--approver <actor>',
        'count only the approvals of this actor, or of those that a glob matches',
      ),
    )
    .addOption(
      repeatable('--require <actor>', 'also demand the approval of this actor, such as a policy tool'),
    )
    .option('--branch <glob>', 'apply only from this branch')
    .option('--clean', 'apply only from a checkout without uncommitted changes')
    .option('--no-doubts', 'apply only while the state has no open doubts')
    .action((scope: string, options: ProtectOptions) =>
      withLedger(options, async ({ client }) => {
        const { approvals, approver: approvers, require: required, branch, clean, doubts } = options;
        const protection = await client.protections.set({
          ...{ scope, approvals, approvers, required, branch, clean },
          noDoubts: !doubts,
        });
        const covered = (await client.states.list().all()).filter(({ name }) =>
          inScope(protection.scope, name),
        );
        const mirrored = covered.filter(({ mirror }) => mirror).length;
        report(options, protection, () => [
          `${protection.scope} is protected, which covers ${counted(covered.length, 'state')} now.`,
          `An apply needs: ${demandsOf(protection).join('; ')}.`,
        ]);
        if (mirrored > 0)
          remark(
            `Of those, ${mirrored} live in another backend. The plain engine can still write there, and is only flagged.`,
          );
      }),
    );
}
