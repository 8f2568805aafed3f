import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Health } from '#api';
import { Public } from '../http/access.guard.js';
import { Returns } from '../http/openapi.js';
import { Runtime } from '../services.js';

@Controller()
@ApiTags('health')
export class HealthController {
  constructor(private readonly runtime: Runtime) {}

  @Get('healthz')
  @Public()
  @Returns('Health', 'Whether the server is alive')
  health(): Health {
    return { status: 'ok', instance: this.runtime.instance };
  }
}
