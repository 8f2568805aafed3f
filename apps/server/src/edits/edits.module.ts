import { Module } from '@nestjs/common';
import { EditsController } from './edits.controller.js';
import { EDITS_HANDLERS } from './edits.handlers.js';

@Module({ controllers: [EditsController], providers: EDITS_HANDLERS })
export class EditsModule {}
