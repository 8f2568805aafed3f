import { Module } from '@nestjs/common';
import { handlersOf } from '../messages.js';
import { RecordingController } from './recording.controller.js';
import * as recording from './recording.handlers.js';
import { RecoveryController } from './recovery.controller.js';
import * as recovery from './recovery.handlers.js';
import { RunsController } from './runs.controller.js';
import * as runs from './runs.handlers.js';

@Module({
  controllers: [RecordingController, RunsController, RecoveryController],
  providers: handlersOf(recording, runs, recovery),
})
export class RunsModule {}
