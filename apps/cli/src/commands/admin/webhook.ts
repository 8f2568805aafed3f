import type { Command } from 'commander';
import type { WebhookDelivery, WebhookSummary, WebhookTopic } from '#contract';
import { withLedger } from '../../connection.js';
import { baseCommand, ledgerCommand, repeatable, scopeOption, type CommonOptions } from '../../options.js';
import { table } from '../../output/table.js';
import { remark, report, showTime } from '../../output/terminal.js';

interface AddOptions extends CommonOptions {
  readonly topic?: WebhookTopic[];
  readonly scope?: string;
}

function addCommand(): Command {
  return ledgerCommand('add', 'add a webhook, and print its signing secret once')
    .argument('<name>', "the webhook's name")
    .argument('<url>', 'where to post the messages')
    .addOption(
      repeatable(
        '--topic <topic>',
        'only run.failed, run.interrupted, drift.detected, lock.forced, doubt.raised, violation.started or violation.ended',
      ),
    )
    .addOption(scopeOption("only these states, such as 'prod/*'"))
    .action(async (name: string, url: string, options: AddOptions) => {
      const { topic: topics, scope } = options;
      const added = await withLedger(options, ({ client }) =>
        client.webhooks.add({ name, url, topics, scope }),
      );
      if (!options.json) remark(`Webhook ${name} signs with this secret. It is not shown again.`);
      report(options, added, ({ secret }) => [secret]);
    });
}

function renderWebhooks(webhooks: WebhookSummary[]): string[] {
  return table(webhooks, 'No webhooks. Add one with: tfledger webhook add', {
    NAME: (webhook) => webhook.name,
    TO: (webhook) => webhook.origin,
    TOPICS: (webhook) => webhook.topics.join(','),
    SCOPE: (webhook) => webhook.scope,
  });
}

function listCommand(): Command {
  return ledgerCommand('list', 'list the webhooks').action(async (options: CommonOptions) => {
    report(options, await withLedger(options, ({ client }) => client.webhooks.list().all()), renderWebhooks);
  });
}

function removeCommand(): Command {
  return ledgerCommand('remove', 'remove a webhook')
    .argument('<name>', "the webhook's name")
    .action(async (name: string, options: CommonOptions) => {
      await withLedger(options, ({ client }) => client.webhooks.remove(name));
      report(options, { name, removed: true }, () => [`Removed ${name}.`]);
    });
}

function testCommand(): Command {
  return ledgerCommand('test', 'queue a test message')
    .argument('<name>', "the webhook's name")
    .action(async (name: string, options: CommonOptions) => {
      const queued = await withLedger(options, ({ client }) => client.webhooks.test(name));
      report(options, queued, () => [`Queued. See how it went with: tfledger webhook deliveries ${name}`]);
    });
}

function renderDeliveries(deliveries: WebhookDelivery[]): string[] {
  return table(deliveries, 'No deliveries.', {
    QUEUED: (delivery) => showTime(delivery.queuedAt),
    TOPIC: (delivery) => delivery.topic,
    STATUS: (delivery) => delivery.status,
    ATTEMPTS: (delivery) => delivery.attempts,
    PROBLEM: (delivery) => delivery.problem,
  });
}

function deliveriesCommand(): Command {
  return ledgerCommand('deliveries', "list a webhook's deliveries, newest first")
    .argument('<name>', "the webhook's name")
    .action(async (name: string, options: CommonOptions) => {
      const deliveries = await withLedger(options, ({ client }) => client.webhooks.deliveries(name).all());
      report(options, deliveries, renderDeliveries);
    });
}

export function webhookCommand(): Command {
  return baseCommand('webhook', 'tell other systems of failed runs, drift and forced unlocks')
    .addCommand(addCommand())
    .addCommand(listCommand())
    .addCommand(removeCommand())
    .addCommand(testCommand())
    .addCommand(deliveriesCommand());
}
