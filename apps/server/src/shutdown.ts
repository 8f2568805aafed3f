import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { closeServices, type Services } from './services.js';

const SWEEP_MS = 50;

/** Takes no new connection, ends event streams, lets requests finish within the limit, then closes the store. */
export async function shutDown(
  app: NestFastifyApplication,
  services: Services,
  limitMs: number,
): Promise<void> {
  const { logger, runtime } = services;
  const server = app.getHttpServer();
  logger.log('info', 'Shutting down');
  runtime.stopping.abort();
  // Node closes only the connections that are idle now; the rest would be kept alive after their answers.
  const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
  const deadline = setTimeout(() => {
    logger.warn('Cutting off requests that did not finish in time');
    server.closeAllConnections();
  }, limitMs);
  try {
    await app.close();
  } finally {
    clearInterval(sweep);
    clearTimeout(deadline);
  }
  await closeServices(services);
}
