import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { SecretsController } from './secrets.controller.js';
import * as handlers from './secrets.handlers.js';

@Module({ controllers: [SecretsController], providers: handlersOf(handlers) })
export class SecretsModule {}
