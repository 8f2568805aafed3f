import { ArrayNotEmpty, IsIn } from 'class-validator';
import type { CreateWebhook, WebhookTopic } from '#contract';
import { WEBHOOK_TOPICS } from '#domain';
import { Name, Scope } from '../access/access.dto.js';
import { Text, TextList } from '../http/validation.js';

export class CreateWebhookDto implements CreateWebhook {
  @Name('Names it in commands and in the log.')
  readonly name!: string;

  @Text('Where messages are posted.')
  readonly url!: string;

  @ArrayNotEmpty()
  @IsIn(WEBHOOK_TOPICS, { each: true })
  @TextList(`Any of ${WEBHOOK_TOPICS.join(', ')}. All by default.`)
  readonly topics?: WebhookTopic[];

  @Scope()
  readonly scope?: string;
}
