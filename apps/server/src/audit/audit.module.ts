import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { AuditController } from './audit.controller.js';
import * as handlers from './audit.handlers.js';

@Module({ controllers: [AuditController], providers: handlersOf(handlers) })
export class AuditModule {}
