import type { Command } from 'commander';
import type { CreateToken, TokenSummary } from '#contract';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, scopeOption, type CommonOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { remark, report, showTime } from '../../output/terminal.js';

function createCommand(): Command {
  return ledgerCommand('create', 'issue a token, and print it once')
    .argument('<name>', "the actor on the token's events")
    .requiredOption('--role <role>', 'one of outputs, reader, planner, writer or admin')
    .addOption(scopeOption("the states it reaches, such as 'prod/*' (default: all)"))
    .option('--expires <when>', 'a lifetime such as 90d, or a time (default: never)')
    .action(async (name: string, options: CommonOptions & Omit<CreateToken, 'name'>) => {
      const { role, scope, expires } = options;
      const created = await withLedger(options, ({ client }) =>
        client.access.createToken({ name, role, scope, expires }),
      );
      const until = created.expiresAt ? ` until ${showTime(created.expiresAt)}` : '';
      if (!options.json)
        remark(`Token ${name} has the role ${role} on ${created.scope}${until}. It is not shown again.`);
      report(options, created, ({ token }) => [token]);
    });
}

function renderTokens(tokens: TokenSummary[]): string[] {
  return table(tokens, 'No tokens. Issue one with: tfledger token create', {
    NAME: (token) => token.name,
    ROLE: (token) => token.role,
    SCOPE: (token) => token.scope,
    CREATED: (token) => showTime(token.createdAt),
    BY: (token) => token.createdBy,
    EXPIRES: (token) => token.expiresAt && showTime(token.expiresAt),
  });
}

function listCommand(): Command {
  return ledgerCommand('list', 'list the tokens').action(async (options: CommonOptions) => {
    report(options, await withLedger(options, ({ client }) => client.access.tokens().all()), renderTokens);
  });
}

function revokeCommand(): Command {
  return ledgerCommand('revoke', 'revoke a token')
    .argument('<name>', "the token's name")
    .action(async (name: string, options: CommonOptions) => {
      await withLedger(options, ({ client }) => client.access.revokeToken(name));
      report(options, { name, revoked: true }, () => [`Revoked ${name}.`]);
    });
}

export function tokenCommand(): Command {
  return baseCommand('token', 'create, list and revoke tokens')
    .addCommand(createCommand())
    .addCommand(listCommand())
    .addCommand(revokeCommand());
}
