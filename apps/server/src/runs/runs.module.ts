import { Module } from '@nestjs/common';
import { RecordingController } from './recording.controller.js';
import { RECORDING_HANDLERS } from './recording.handlers.js';
import { RecoveryController } from './recovery.controller.js';
import { RECOVERY_HANDLERS } from './recovery.handlers.js';
import { RunsController } from './runs.controller.js';
import { RUNS_HANDLERS } from './runs.handlers.js';

@Module({
  controllers: [RecordingController, RunsController, RecoveryController],
  providers: [...RECORDING_HANDLERS, ...RUNS_HANDLERS, ...RECOVERY_HANDLERS],
})
export class RunsModule {}
