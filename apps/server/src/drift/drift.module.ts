import { Module } from '@nestjs/common';
import { DriftController } from './drift.controller.js';
import { ListDriftHandler } from './drift.handlers.js';

@Module({ controllers: [DriftController], providers: [ListDriftHandler] })
export class DriftModule {}
