import { Module } from '@nestjs/common';
import { StepsController } from './steps.controller.js';
import { STEPS_HANDLERS } from './steps.handlers.js';

@Module({ controllers: [StepsController], providers: STEPS_HANDLERS })
export class StepsModule {}
