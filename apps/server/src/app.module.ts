import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { Pipeline } from '#bus';
import { Ledger, ReadModels } from '#store';
import { BackendController } from './backend/backend.controller.js';
import { Buses, PipelineHandler } from './buses.js';
import { HealthController } from './health/health.controller.js';
import { Metrics } from './health/metrics.js';
import { AccessGuard } from './http/access.guard.js';
import { JsonBodyInterceptor } from './http/body.js';
import { EventStreams } from './http/event-streams.js';
import { LoginLimiter } from './http/login-limiter.js';
import { ProblemFilter } from './http/problem.filter.js';
import { UploadBudget } from './http/upload-budget.js';
import { Logger } from './logger.js';
import { RestController } from './rest/rest.controller.js';
import { Runtime, type Services } from './services.js';
import { WebhookDispatcher } from './webhooks/dispatcher.js';

@Module({
  imports: [CqrsModule.forRoot()],
  controllers: [BackendController, RestController, HealthController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useClass: JsonBodyInterceptor },
    { provide: APP_FILTER, useClass: ProblemFilter },
    Buses,
    PipelineHandler,
    EventStreams,
    WebhookDispatcher,
  ],
})
export class AppModule {
  static with({ ledger, models, pipeline, runtime, logger, metrics, uploads }: Services): DynamicModule {
    const providers = [
      { provide: Ledger, useValue: ledger },
      { provide: ReadModels, useValue: models },
      { provide: Pipeline, useValue: pipeline },
      { provide: Runtime, useValue: runtime },
      { provide: Logger, useValue: logger },
      { provide: Metrics, useValue: metrics },
      { provide: UploadBudget, useValue: uploads },
      { provide: LoginLimiter, useValue: new LoginLimiter(ledger.clock) },
    ];
    return { module: AppModule, providers };
  }
}
