import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { request as forward, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Cli, Ledger } from './ledger.js';
import { serveOnLoopback } from './network.js';
import type { Env, RunningProcess } from './process.js';
import { describeEachEngine } from './suites.js';
import { waitFor } from './wait.js';
import { type Engine, type EngineRelease, Workspace } from './workspace.js';

export const BLOCKS = ['cloud', 'remote'] as const;
export type Block = (typeof BLOCKS)[number];

export const HOST = 'tfledger.localhost';
export const APPLY = ['apply', '-auto-approve', '-input=false'];

export const newOrganization = () => `org-${randomUUID().slice(0, 8)}`;
/** The engine breaks its messages over lines. */
export const oneLine = ({ output }: { output: string }) => output.replace(/[\s│]+/g, ' ');

export function blockOf(block: Block, organization: string, workspaces: string, hostname = HOST, more = '') {
  return `terraform {\n${block === 'cloud' ? 'cloud' : 'backend "remote"'} {
    hostname = "${hostname}"\norganization = "${organization}"\n${more}
    workspaces {\n${workspaces}\n}\n}\n}\n`;
}

export function describeEachBlock(title: string, suite: (engine: Engine, block: Block) => void): void {
  for (const block of BLOCKS) describeEachEngine(`${title}, ${block}`, (engine) => suite(engine, block));
}

export const thing = (name: string, input: string = `"${name}"`) =>
  `resource "terraform_data" "${name}" { input = ${input} }\n`;

/** Its create waits until `Site.release`. */
export const slowThing = (name: string, after = '') => `resource "terraform_data" "${name}" {
  depends_on = [${after}]
  provisioner "local-exec" { command = "touch waiting; until [ -e go ]; do sleep 0.05; done" }
}\n`;

export const namesIn = (state: any): string[] => state.resources.map(({ name }: any) => name).sort();

/** A directory whose engine is set up by hand, as the protocol has it, and so without our own command. */
export class Site extends Workspace {
  readonly cli: Cli;

  constructor(
    ledger: Ledger,
    engine: EngineRelease,
    files: Record<string, string>,
    { token = ledger.token, url = ledger.url, env = {} }: { token?: string; url?: string; env?: Env } = {},
  ) {
    super(engine, { files, env: { TF_TOKEN_tfledger_localhost: token, ...env } });
    const services = ['tfe.v2', 'tfe.v2.1', 'state.v2'].map((name) => `"${name}" = "${url}/cloud/"`);
    appendFileSync(
      this.env.TF_CLI_CONFIG_FILE!,
      `host "${HOST}" {\nservices = {\n${services.join('\n')}\n}\n}\n`,
    );
    this.cli = ledger.cliIn(this).with({ env: { TFLEDGER_TOKEN: token } });
  }

  /** Starts a command, and resolves when it has reached a `slowThing`. */
  async held(command: RunningProcess = this.spawn(APPLY)): Promise<RunningProcess> {
    let ended = false;
    void command.finished.then(() => (ended = true));
    await waitFor('the slow create', () => {
      if (ended) throw new Error(command.output);
      return existsSync(this.path('waiting'));
    });
    rmSync(this.path('waiting'));
    return command;
  }

  release(): void {
    this.write({ go: '' });
  }
}

export const idOf = (state: string) => `ws-${Buffer.from(state).toString('base64url')}`;

export function versionRequest(state: string, attributes: object = {}) {
  const md5 = createHash('md5').update(state).digest('hex');
  return { data: { attributes: { md5, state: Buffer.from(state).toString('base64'), ...attributes } } };
}

/** `lose` passes the request on and drops its answer. A number is answered in the server's place. */
export type Mischief = (request: IncomingMessage, body: string) => 'lose' | number | undefined;

/** A proxy that serves the ledger under a path. Resolves with that URL. */
export async function behindProxy(ledger: Ledger, mischief: Mischief = () => undefined): Promise<string> {
  const { url } = await serveOnLoopback((request, response) => {
    void buffer(request).then((body) => {
      const fate = mischief(request, body.toString());
      if (typeof fate === 'number' || !request.url!.startsWith('/under/'))
        return void response.writeHead(Number(fate ?? 400)).end();
      const { method, headers } = request;
      forward(ledger.url + request.url!.slice('/under'.length), { method, headers }, (answer) => {
        if (fate !== 'lose') return void answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
        answer.resume();
        response.writeHead(502).end();
      }).end(body);
    });
  });
  return `${url}/under`;
}
