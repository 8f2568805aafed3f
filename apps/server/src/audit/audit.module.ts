import { Module } from '@nestjs/common';
import { AuditController } from './audit.controller.js';
import { AUDIT_HANDLERS } from './audit.handlers.js';

@Module({ controllers: [AuditController], providers: AUDIT_HANDLERS })
export class AuditModule {}
