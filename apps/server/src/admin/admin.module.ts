import { Module } from '@nestjs/common';
import { AdminController } from './admin.controller.js';
import { ADMIN_HANDLERS } from './admin.handlers.js';

@Module({ controllers: [AdminController], providers: ADMIN_HANDLERS })
export class AdminModule {}
