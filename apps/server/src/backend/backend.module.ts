import { Module } from '@nestjs/common';
import { BackendController } from './backend.controller.js';
import { BACKEND_HANDLERS } from './backend.handlers.js';

@Module({ controllers: [BackendController], providers: BACKEND_HANDLERS })
export class BackendModule {}
