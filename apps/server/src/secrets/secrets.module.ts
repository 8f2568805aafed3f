import { Module } from '@nestjs/common';
import { SecretsController } from './secrets.controller.js';
import { SECRETS_HANDLERS } from './secrets.handlers.js';

@Module({ controllers: [SecretsController], providers: SECRETS_HANDLERS })
export class SecretsModule {}
