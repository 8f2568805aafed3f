import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { Ledger, Reactors } from '#ledger';
import { ReadModels } from '#projections';
import { AccessModule } from './access/access.module.js';
import { AdminModule } from './admin/admin.module.js';
import { AuditModule } from './audit/audit.module.js';
import { BackendModule } from './backend/backend.module.js';
import { DoubtsModule } from './doubts/doubts.module.js';
import { DriftModule } from './drift/drift.module.js';
import { EditsModule } from './edits/edits.module.js';
import { GraphModule } from './graph/graph.module.js';
import { HealthController } from './health/health.controller.js';
import { Metrics } from './health/metrics.js';
import { AccessGuard } from './http/access.guard.js';
import { JsonBodyInterceptor } from './http/body.js';
import { EventStreams } from './http/event-streams.js';
import { LoginLimiter } from './http/login-limiter.js';
import { ProblemFilter } from './http/problem.filter.js';
import { UploadBudget } from './http/upload-budget.js';
import { validationPipe } from './http/validation.js';
import { LocksModule } from './locks/locks.module.js';
import { Logger } from './logger.js';
import { OrphansModule } from './orphans/orphans.module.js';
import { ResourcesModule } from './resources/resources.module.js';
import { RunsModule } from './runs/runs.module.js';
import { SecretsModule } from './secrets/secrets.module.js';
import { Runtime, type Services } from './services.js';
import { SignInModule } from './sign-in/sign-in.module.js';
import { StatesModule } from './states/states.module.js';
import { StepsModule } from './steps/steps.module.js';
import { WebhooksModule } from './webhooks/webhooks.module.js';

@Module({
  imports: [
    CqrsModule.forRoot(),
    BackendModule,
    StatesModule,
    ResourcesModule,
    RunsModule,
    DoubtsModule,
    StepsModule,
    GraphModule,
    EditsModule,
    OrphansModule,
    LocksModule,
    DriftModule,
    SecretsModule,
    AuditModule,
    AdminModule,
    SignInModule,
    AccessModule,
    WebhooksModule,
  ],
  controllers: [HealthController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_INTERCEPTOR, useClass: JsonBodyInterceptor },
    { provide: APP_PIPE, useValue: validationPipe },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class AppModule {
  static with({ ledger, models, runtime, logger, reactors, metrics, uploads }: Services): DynamicModule {
    const providers = [
      { provide: Ledger, useValue: ledger },
      { provide: ReadModels, useValue: models },
      { provide: Runtime, useValue: runtime },
      { provide: Logger, useValue: logger },
      { provide: Reactors, useValue: reactors },
      { provide: Metrics, useValue: metrics },
      { provide: UploadBudget, useValue: uploads },
      { provide: LoginLimiter, useValue: new LoginLimiter(ledger.clock) },
      EventStreams,
    ];
    return { module: AppModule, global: true, providers, exports: providers };
  }
}
