import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import { CqrsModule } from '@nestjs/cqrs';
import { BackendController } from './backend/backend.controller.js';
import { Buses, PipelineHandler } from './buses.js';
import { DiscoveryController } from './cloud/discovery.controller.js';
import { WorkspaceStateController } from './cloud/workspace-state.controller.js';
import { WorkspacesController } from './cloud/workspaces.controller.js';
import { HealthController } from './health/health.controller.js';
import { AccessGuard } from './http/access.guard.js';
import { JsonBodyInterceptor } from './http/body.js';
import { EventStreams } from './http/event-streams.js';
import { ProblemFilter } from './http/problem.filter.js';
import { RestController } from './rest/rest.controller.js';
import type { Services } from './services.js';
import { WebhookDispatcher } from './webhooks/dispatcher.js';

@Module({
  imports: [CqrsModule.forRoot()],
  controllers: [
    BackendController,
    DiscoveryController,
    WorkspacesController,
    WorkspaceStateController,
    RestController,
    HealthController,
  ],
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
  static with(services: Services): DynamicModule {
    const providers = Object.values(services).map((useValue: object) => ({
      provide: useValue.constructor,
      useValue,
    }));
    return { module: AppModule, providers };
  }
}
