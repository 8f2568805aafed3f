import { InvalidArgumentError, Option, type Command } from 'commander';
import type { CreateToken, TokenSummary } from '#contract';
import { EVERY_STATE, grantsOf, LedgerError, ROLES, type Grant } from '#core';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, scopeOption, type CommonOptions } from '../../options.js';
import { showGrants } from '../../output/grants.js';
import { table } from '../../output/table.js';
import { remark, report, showTime } from '../../output/terminal.js';

interface CreateOptions extends CommonOptions, Partial<Pick<CreateToken, 'role' | 'scope' | 'expires'>> {
  readonly grant?: readonly Grant[];
}

function addGrant(text: string, earlier: readonly Grant[] = []): Grant[] {
  const [, given, scope] = /^([^:]*):(.+)$/.exec(text) ?? [];
  const role = ROLES.find((known) => known === given);
  if (role && scope) return [...earlier, { role, scope }];
  throw new InvalidArgumentError(
    `Write ROLE:GLOB, such as 'reader:prod/*', with one of ${ROLES.join(', ')}.`,
  );
}

function grantsIn({
  role,
  scope,
  grant = [],
}: CreateOptions): Pick<CreateToken, 'role' | 'scope' | 'moreGrants'> {
  const [first, ...more] = role ? [{ role, scope: scope ?? EVERY_STATE }] : grant;
  if (first) return { ...first, moreGrants: more.length > 0 ? more : undefined };
  throw new LedgerError('invalid', 'no_role', 'The token has no role.', {
    remedy: 'Pass --role ROLE, or --grant ROLE:GLOB for each pair.',
  });
}

function createCommand(): Command {
  return ledgerCommand('create', 'issue a token, and print it once')
    .argument('<name>', "the actor on the token's events")
    .option('--role <role>', 'one of outputs, reader, planner, writer or admin')
    .addOption(scopeOption("the states it reaches, such as 'prod/*' (default: all)"))
    .addOption(
      new Option('--grant <role:glob>', "a role on some states, such as 'reader:prod/*'; may be repeated")
        .argParser(addGrant)
        .conflicts(['role', 'scope']),
    )
    .option('--expires <when>', 'a lifetime such as 90d, or a time (default: never)')
    .action(async (name: string, options: CreateOptions) => {
      const request = { name, ...grantsIn(options), expires: options.expires };
      const created = await withLedger(options, ({ client }) => client.access.createToken(request));
      const until = created.expiresAt ? ` until ${showTime(created.expiresAt)}` : '';
      if (!options.json)
        remark(`Token ${name} has the role ${showGrants(grantsOf(created))}${until}. It is not shown again.`);
      report(options, created, ({ token }) => [token]);
    });
}

function renderTokens(tokens: TokenSummary[]): string[] {
  return table(tokens, 'No tokens. Issue one with: tfledger token create', {
    NAME: (token) => token.name,
    ROLE: (token) => token.role,
    SCOPE: (token) => token.scope,
    ALSO: (token) => showGrants(grantsOf(token).slice(1)),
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
