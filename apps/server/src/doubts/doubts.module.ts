import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { AdoptionController } from './adoption.controller.js';
import { DoubtsController } from './doubts.controller.js';
import * as handlers from './doubts.handlers.js';

@Module({ controllers: [DoubtsController, AdoptionController], providers: handlersOf(handlers) })
export class DoubtsModule {}
