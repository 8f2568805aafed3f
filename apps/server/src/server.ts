import 'reflect-metadata';
import type { AddressInfo } from 'node:net';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import { collectDefaultMetrics } from 'prom-client';
import { hasCode, LedgerError, messageOf, stringifyJson } from '#core';
import type { Environment } from '#local';
import { AppModule } from './app.module.js';
import { sendProblem } from './http/problem.filter.js';
import { observeRequest } from './http/request-log.js';
import { isLoopback, readNetwork, type Network } from './network.js';
import { serveOpenApi } from './rest/openapi.js';
import { closeServices, openServices, type Services } from './services.js';
import { shutDown } from './shutdown.js';
import { serveWebUi } from './web/serve-web-ui.js';

const MAX_PARAMETER_LENGTH = 16 * 1024;
const REQUEST_TIMEOUT_MS = 15 * 60_000;

const NO_TLS_WARNING =
  'Listening beyond loopback without TLS: tokens and states travel in clear. Set TFLEDGER_TLS_CERT_FILE and TFLEDGER_TLS_KEY_FILE, or let only a TLS proxy reach this port';

export interface ServerOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly env: Environment;
  /** Makes it an embedded server, for one command: it takes this token, and no network settings. */
  readonly adminToken?: string;
}

export interface RunningServer {
  readonly url: string;
  readonly instance: string;
  /** Finishes the requests in progress, then closes the store. */
  close(): Promise<void>;
}

async function createApp(
  services: Services,
  { tls, trustedProxies }: Network,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    ...(tls && { https: tls }),
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PARAMETER_LENGTH },
    frameworkErrors: (_error: unknown, _request: unknown, reply: FastifyReply) =>
      sendProblem(
        reply,
        new LedgerError('invalid', 'bad_url', 'The URL is malformed.', {
          remedy: 'URL-encode names and values.',
        }),
      ),
  });
  const fastify = adapter.getInstance();
  fastify.setReplySerializer((payload) => stringifyJson(payload));
  // Bodies stay unread until the guard has let the request in; see http/body.ts.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
    observeRequest(reply, services.logger, services.metrics);
    done();
  });

  const options = { logger: false, bodyParser: false, abortOnError: false } as const;
  const app = await NestFactory.create<NestFastifyApplication>(AppModule.with(services), adapter, options);
  serveOpenApi(app);
  await fastify.register(serveWebUi);
  return app;
}

async function listen(
  app: NestFastifyApplication,
  { host, port }: ServerOptions,
  { tls }: Network,
): Promise<string> {
  await app.init();
  try {
    await app.listen(port, host);
  } catch (cause) {
    const why = hasCode(cause, 'EADDRINUSE') ? 'the port is in use' : messageOf(cause);
    throw new LedgerError(
      'unavailable',
      'cannot_listen',
      `The server cannot listen on ${host}:${port}: ${why}.`,
      {
        remedy: 'Stop the other server, or choose another --port or --host.',
        cause,
      },
    );
  }
  const bound = app.getHttpServer().address() as AddressInfo;
  const reachable = bound.address === '0.0.0.0' || bound.address === '::' ? '127.0.0.1' : host;
  return `${tls ? 'https' : 'http'}://${reachable.includes(':') ? `[${reachable}]` : reachable}:${bound.port}`;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const embedded = options.adminToken !== undefined;
  const network = readNetwork(embedded ? {} : options.env);
  const services = await openServices(options.env, options.adminToken);
  if (!network.tls && !isLoopback(options.host)) services.logger.warn(NO_TLS_WARNING, { host: options.host });
  if (!embedded) collectDefaultMetrics({ register: services.metrics.registry });
  try {
    const app = await createApp(services, network);
    const close = (): Promise<void> => shutDown(app, services, network.shutdownMs);
    return { url: await listen(app, options, network), instance: services.runtime.instance, close };
  } catch (error) {
    // What started with the app, such as the webhooks' timer, would keep the process alive.
    services.runtime.stopping.abort();
    await closeServices(services);
    throw error;
  }
}
