import { Module } from '@nestjs/common';
import { ResourcesController } from './resources.controller.js';
import { RESOURCES_HANDLERS } from './resources.handlers.js';

@Module({ controllers: [ResourcesController], providers: RESOURCES_HANDLERS })
export class ResourcesModule {}
