// Preloaded into a server with `node --import`, to write down every route that it registers.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

subscribe('fastify.initialization', ({ fastify }) => {
  fastify.addHook('onRoute', ({ method, url }) => {
    for (const verb of [method].flat()) appendFileSync(process.env.ROUTES_FILE, `${verb} ${url}\n`);
  });
});
