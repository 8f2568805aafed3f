import { request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serveOnLoopback } from './network.js';

/** `lose-request`: moto never gets it. `lose-answer`: moto carries it out. Neither is answered. */
export type Fate = 'pass' | 'lose-request' | 'lose-answer' | 'deny' | 'throttle';

const REFUSALS = { deny: [403, 'UnauthorizedOperation'], throttle: [503, 'RequestLimitExceeded'] } as const;

export const isCreating = (action: string): boolean => /^(Create|Put|Associate|Authorize|PUT$)/.test(action);

/** Stands between the AWS provider and moto, and decides what becomes of each request. */
export class AwsGate {
  url = '';
  fateOf: (action: string) => Fate = () => 'pass';
  /** The action of each request. For S3 it is the HTTP method. */
  readonly actions: string[] = [];
  /** How many requests are waiting for ever, and how many moto is working on. */
  lost = 0;
  busy = 0;

  static async start(motoUrl: string): Promise<AwsGate> {
    const gate = new AwsGate();
    const server = await serveOnLoopback((request, response) => {
      gate.serve(motoUrl, request, response).catch(() => response.destroy());
    });
    gate.url = server.url;
    return gate;
  }

  private async serve(motoUrl: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers, url } = request;
    const body = await buffer(request);
    const target = headers['x-amz-target']?.toString().split('.').at(-1);
    const action = target ?? new URLSearchParams(body.toString()).get('Action') ?? method!;
    this.actions.push(action);
    const fate = this.fateOf(action);
    if (fate === 'lose-request') return void this.lost++;
    if (fate === 'deny' || fate === 'throttle') {
      const [status, code] = REFUSALS[fate];
      const error = `<Error><Code>${code}</Code><Message>no</Message></Error>`;
      return void response.writeHead(status).end(`<Response><Errors>${error}</Errors></Response>`);
    }
    this.busy++;
    try {
      const answer = await new Promise<IncomingMessage>((resolve, reject) =>
        forward(motoUrl + url, { method, headers }, resolve)
          .on('error', reject)
          .end(body),
      );
      const answered = await buffer(answer);
      if (fate === 'lose-answer') this.lost++;
      else response.writeHead(answer.statusCode!, answer.headers).end(answered);
    } finally {
      this.busy--;
    }
  }
}
