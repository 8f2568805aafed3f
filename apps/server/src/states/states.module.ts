import { Module } from '@nestjs/common';
import { StatesController } from './states.controller.js';
import { STATES_HANDLERS } from './states.handlers.js';

@Module({ controllers: [StatesController], providers: STATES_HANDLERS })
export class StatesModule {}
