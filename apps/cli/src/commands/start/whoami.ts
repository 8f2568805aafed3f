import type { Command } from 'commander';
import { grantsOf } from '#core';
import { withLedger } from '../../connection.js';
import { ledgerCommand, type CommonOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { report, showTime } from '../../output/terminal.js';

export function whoamiCommand(): Command {
  return ledgerCommand('whoami', 'show who the server takes you for, and your roles').action(
    async (options: CommonOptions) => {
      const identity = await withLedger(options, ({ client }) => client.access.identity());
      report(options, identity, ({ actor, session }) => [
        session ? `${actor}, signed in until ${showTime(session.expiresAt)}` : `${actor}, by a token`,
        ...table(grantsOf(identity), '', { ROLE: (grant) => grant.role, SCOPE: (grant) => grant.scope }),
      ]);
    },
  );
}
