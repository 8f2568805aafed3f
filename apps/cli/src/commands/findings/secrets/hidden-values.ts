import type { Command } from 'commander';
import type { CredentialShape, HiddenValue, SecretExplanation } from '#contract';
import { LedgerError } from '#core';
import { withLedger } from '../../../connection.js';
import { atOption, reasonOption, stateCommand, stateName, type StateOptions } from '../../../options.js';
import { table } from '../../../output/table.js';
import { report, showTime } from '../../../output/terminal.js';

const SHAPES: Readonly<Record<CredentialShape, string>> = {
  'private-key': 'a private key',
  'url-password': 'a password in a URL',
  assignment: "a value assigned to a credential's name",
  token: 'a token',
};

function reasonFor({ reason, shape, copyOf }: HiddenValue, state: string): string {
  switch (reason) {
    case 'marked':
      return 'the state marks it as sensitive';
    case 'schema':
      return "its provider's schema calls it sensitive";
    case 'name':
      return "it has a credential's name";
    case 'shape':
      return `it holds what looks like ${SHAPES[shape ?? 'token']}`;
    case 'unreadable':
      return 'it holds compressed data that cannot be inspected';
    case 'copy': {
      if (!copyOf) return 'it holds a secret of a state outside your scope';
      const place = [copyOf.state !== state && copyOf.state, copyOf.address, copyOf.attribute]
        .filter(Boolean)
        .join(' ');
      return `it holds a value that is secret${place && ` in ${place}`}`;
    }
  }
}

function render({ address, path, version, hidden }: SecretExplanation, state: string): string[] {
  const subject = `${[address, path].filter(Boolean).join(' ')} in version ${version}`;
  if (hidden.length === 0) return [`Nothing is hidden of ${subject}.`];
  return [
    `Hidden of ${subject}:`,
    ...hidden.map((one) => `  ${one.path || '(all of it)'}: ${reasonFor(one, state)}`),
  ];
}

type AtOptions = StateOptions & { readonly at?: string };

export function explainCommand(): Command {
  return stateCommand('explain', 'say why a value is hidden, without showing it')
    .argument('<address>', 'an instance, or output.NAME')
    .argument('[path]', 'a field path (default: the whole object)')
    .addOption(atOption())
    .action(async (address: string, path: string | undefined, _own: object, command: Command) => {
      const options = command.optsWithGlobals<AtOptions>();
      const state = stateName(options);
      const explanation = await withLedger(options, ({ client }) =>
        client.secrets.explain(state, { address, path, at: options.at }),
      );
      report(options, explanation, () => render(explanation, state));
    });
}

export function allowCommand(): Command {
  return stateCommand('allow', 'declare a value harmless, so that it is shown wherever it is not marked')
    .argument('<address>', 'an instance, or output.NAME')
    .argument('<path>', 'the field that holds the value')
    .addOption(reasonOption().makeOptionMandatory())
    .addOption(atOption())
    .action(async (address: string, path: string, _own: object, command: Command) => {
      const options = command.optsWithGlobals<AtOptions & { readonly reason: string }>();
      const { at, reason } = options;
      const allowed = await withLedger(options, ({ client }) =>
        client.secrets.allow(stateName(options), { address, path, at, reason }),
      );
      report(options, allowed, ({ id }) => [
        `Readers now see the value of ${address} ${path} wherever it is not marked, in every version.`,
        `To undo this, run: tfledger secrets disallow ${id}`,
      ]);
    });
}

export function allowedCommand(): Command {
  return stateCommand('allowed', 'list the values that were declared harmless').action(
    async (_own: object, command: Command) => {
      const options = command.optsWithGlobals<StateOptions>();
      const allowances = await withLedger(options, ({ client }) =>
        client.secrets.allowances(stateName(options)).all(),
      );
      report(options, allowances, () =>
        table(allowances, 'No value is allowed.', {
          ID: ({ id }) => id,
          ADDRESS: ({ address }) => address,
          PATH: ({ path }) => path,
          WHEN: ({ time }) => showTime(time),
          BY: ({ actor }) => actor,
          REASON: ({ reason }) => reason,
        }),
      );
    },
  );
}

export function disallowCommand(): Command {
  return stateCommand('disallow', 'hide an allowed value again')
    .argument(
      '<id-or-address>',
      'an id from "secrets allowed", or the address that was given to "secrets allow"',
    )
    .argument('[path]', 'with an address, only this field')
    .addOption(reasonOption())
    .action(async (name: string, path: string | undefined, _own: object, command: Command) => {
      const options = command.optsWithGlobals<StateOptions & { readonly reason?: string }>();
      const state = stateName(options);
      const revoked = await withLedger(options, async ({ client: { secrets } }) => {
        const named = (await secrets.allowances(state).all()).filter(
          (one) => String(one.id) === name || (one.address === name && one.path === (path ?? one.path)),
        );
        for (const { id } of named) await secrets.disallow(state, id, options.reason);
        return named;
      });
      if (revoked.length === 0)
        throw new LedgerError('not-found', 'unknown_allowance', `Nothing is allowed as ${name}.`, {
          remedy: 'List what is with: tfledger secrets allowed',
        });
      report(options, revoked, () =>
        revoked.map((one) => `Took back allowance ${one.id}, of ${one.address} ${one.path}.`),
      );
    });
}
