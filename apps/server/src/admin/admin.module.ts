import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { AdminController } from './admin.controller.js';
import * as handlers from './admin.handlers.js';

@Module({ controllers: [AdminController], providers: handlersOf(handlers) })
export class AdminModule {}
