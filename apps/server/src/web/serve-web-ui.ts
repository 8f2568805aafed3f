import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { packageFile } from '#local';

/** Written by the build from apps/web. */
const BUILT_UI = packageFile('dist/web');

const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
};

/** The pages are public and hold no data. Every link is relative, so a proxy may put them under any path. */
export async function serveWebUi(fastify: FastifyInstance): Promise<void> {
  fastify.addHook('onRequest', (_request, reply, done) => {
    reply.headers(PAGE_HEADERS);
    done();
  });
  // Assets are named after their content.
  await fastify.register(fastifyStatic, {
    root: `${BUILT_UI}/assets`,
    prefix: '/ui/assets/',
    immutable: true,
    maxAge: '1y',
    suppressWarning: true,
  });
  for (const path of ['/', '/ui']) fastify.get(path, (_request, reply) => reply.redirect('ui/'));
  // Below a trailing slash the page's relative links would miss.
  fastify.get<{ Params: { view: string } }>('/ui/:view/', ({ params, url }, reply) =>
    reply.redirect(`../${encodeURIComponent(params.view)}${url.replace(/^[^?]*/, '')}`),
  );
  fastify.get('/ui/:view', (_request, reply) =>
    reply.sendFile('index.html', BUILT_UI, { cacheControl: false }),
  );
}
