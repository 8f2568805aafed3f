import { Module } from '@nestjs/common';
import { LocksController } from './locks.controller.js';
import { LOCKS_HANDLERS } from './locks.handlers.js';

@Module({ controllers: [LocksController], providers: LOCKS_HANDLERS })
export class LocksModule {}
