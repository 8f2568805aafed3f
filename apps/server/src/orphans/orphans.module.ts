import { Module } from '@nestjs/common';
import { OrphansController } from './orphans.controller.js';
import { ORPHANS_HANDLERS } from './orphans.handlers.js';

@Module({ controllers: [OrphansController], providers: ORPHANS_HANDLERS })
export class OrphansModule {}
