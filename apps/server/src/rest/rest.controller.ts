import { Controller, Req, RequestMapping, RequestMethod, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Paging } from '#bus';
import { REST_OPERATIONS, type RestOperation } from '#contract';
import { Ledger } from '#store';
import { Buses } from '../buses.js';
import { JsonText } from '../heavy/messages.js';
import { Access, admissionOf, tokenOf } from '../http/access.guard.js';
import { readBody, ReadsOwnBody, stateLimit } from '../http/body.js';
import { EventStreams, type ReadPage } from '../http/event-streams.js';
import { sendFile } from '../http/send-file.js';
import { validated } from '../http/validation.js';

/** The REST API. It has a route for each operation that the contract declares, and nothing of its own. */
@Controller('api/v1')
export class RestController {
  constructor(
    private readonly buses: Buses,
    private readonly streams: EventStreams,
    private readonly ledger: Ledger,
  ) {}

  async serve(operation: RestOperation, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const input = await this.inputOf(operation, request);
    const invocation = { operation, caller: admissionOf(request).caller, token: tokenOf(request) };
    const { kind, name, mediaType = '' } = operation.result;
    const abandoned = kind === 'file' && name ? this.streams.endOf(reply) : undefined;
    const send = (paging?: Paging): Promise<unknown> =>
      this.buses.send({ ...invocation, abandoned, input: { ...input, ...paging } });
    if (kind === 'events')
      return this.streams.send(
        reply,
        input.cursor as string | undefined,
        send as ReadPage<{ cursor: string }>,
      );

    const result = await send();
    if (kind === 'nothing') await reply.status(204).send();
    else if (result instanceof JsonText)
      await reply.type('application/json; charset=utf-8').send(result.bytes);
    else if (kind !== 'file') await reply.status(operation.creates ? 201 : 200).send(result);
    else if (!Buffer.isBuffer(result)) await reply.status(200).type(mediaType).send(result);
    else
      await sendFile(
        reply,
        result,
        mediaType.startsWith('text/') ? `${mediaType}; charset=utf-8` : mediaType,
      );
  }

  private async inputOf(
    { params, query, body, upload }: RestOperation,
    request: FastifyRequest,
  ): Promise<Record<string, unknown>> {
    const { state } = admissionOf(request);
    return {
      ...(request.params as object),
      ...(params && validated(params, request.params, 'drop')),
      ...(query && validated(query, request.query)),
      ...(body && validated(body, request.body)),
      ...(state !== undefined && { state }),
      ...(upload && {
        file: (await readBody(request, upload.limit ?? stateLimit(this.ledger.limits))).bytes,
      }),
    };
  }
}

function addRoute(name: string, operation: RestOperation): void {
  const { prototype } = RestController;
  const descriptor: PropertyDescriptor = {
    value(this: RestController, request: FastifyRequest, reply: FastifyReply) {
      return this.serve(operation, request, reply);
    },
  };
  Object.defineProperty(prototype, name, descriptor);
  const route = RequestMapping({ path: operation.path, method: RequestMethod[operation.method] });
  for (const decorate of [route, Access(operation), ...(operation.upload ? [ReadsOwnBody()] : [])])
    decorate(prototype, name, descriptor);
  Req()(prototype, name, 0);
  Res()(prototype, name, 1);
}

for (const group of Object.values(REST_OPERATIONS))
  for (const [name, operation] of Object.entries(group)) addRoute(name, operation);
