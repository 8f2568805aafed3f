import { Module } from '@nestjs/common';
import { AccessController } from './access.controller.js';
import { ACCESS_HANDLERS } from './access.handlers.js';

@Module({ controllers: [AccessController], providers: ACCESS_HANDLERS })
export class AccessModule {}
