import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { basename } from 'node:path';
import { LedgerError } from '#core';
import type { Environment } from '#local';
import { ProtoMessage, type Protocol } from '#terraform';
import type { Child, Janitor } from '../janitor.js';
import { onLines } from '../lines.js';
import { GRPC_STATUS, GrpcError, openCall, streamingCall, unaryCall } from '../proxy/grpc.js';
import { grpcClient } from '../proxy/sessions.js';
import { within } from '../waits.js';
import { connectTo, HANDSHAKE_ENV, isPlainUnixSocket, parseHandshake } from './handshake.js';
import type { InstalledProvider } from './installed.js';
import type { ProviderLog } from './provider-log.js';
import type { ProviderInstance } from './provider.js';
import type { KeyPair } from './self-signed.js';

export interface ProcessSettings {
  /** The configuration's directory: providers resolve relative paths against it. */
  readonly directory: string;
  readonly env: Environment;
  readonly janitor: Janitor;
  readonly log: ProviderLog;
  /** Shows the user why a provider crashed, as the engine would have. */
  readonly warn: (text: string) => void;
}

const START_TIMEOUT_MS = 60_000;
const SHUTDOWN_TIMEOUT_MS = 2000;
const MAX_CRASH_LINES = 100;
const STDIO_DATA = 2;
const NO_MESSAGE = Buffer.alloc(0);

/** Resolves with the trace of a panic, if there was one, when the process has ended. */
function followLog(child: Child, log: (line: string) => void): Promise<string[]> {
  const crash: string[] = [];
  onLines(child.stderr, (line) => {
    log(line);
    const crashed = crash.length > 0 || /^(panic|fatal error): /.test(line);
    if (crashed && crash.length < MAX_CRASH_LINES) crash.push(line);
  });
  return new Promise((resolve) => child.on('close', () => resolve(crash)).on('error', () => resolve(crash)));
}

/** A program that it started may hold its output open. */
function abandon(child: Child): void {
  child.kill('SIGKILL');
  child.stdout.destroy();
  child.stderr.destroy();
}

/** One running provider, and our connection to it. */
export class ProviderProcess implements ProviderInstance {
  private constructor(
    readonly protocol: Protocol,
    private readonly child: Child,
    private readonly session: ClientHttp2Session,
    private readonly ended: Promise<unknown>,
  ) {}

  /**
   * TLS costs time in each call, and a socket in our private directory needs none. Any other provider is started
   * again with a client's certificate, as the engine starts it: it may need one, and anyone can reach a port.
   */
  static async start(
    provider: InstalledProvider,
    settings: ProcessSettings,
    client?: KeyPair,
  ): Promise<ProviderProcess> {
    const { janitor } = settings;
    const child = janitor.start('provider', provider.executable, [], {
      cwd: settings.directory,
      env: {
        ...settings.env,
        ...HANDSHAKE_ENV,
        PLUGIN_UNIX_SOCKET_DIR: janitor.directory,
        PLUGIN_CLIENT_CERT: client?.cert,
      },
      // As the engine starts it: a credential helper may ask there.
      stdin: 'inherit',
    });
    const log = (line: string): void => settings.log(basename(provider.executable), line);
    const ended = followLog(child, log).then((crash) => {
      if (crash.length > 0) settings.warn(`The provider ${provider.source} crashed:\n\n${crash.join('\n')}`);
    });

    let firstLine: string | undefined;
    const greeted = new Promise((resolve) => onLines(child.stdout, (line) => resolve((firstLine ??= line))));
    const answered = await within(Promise.race([greeted, ended]), START_TIMEOUT_MS);
    const handshake = parseHandshake(firstLine ?? '');
    if (answered && !client && !settings.env.TF_DISABLE_PLUGIN_TLS && !isPlainUnixSocket(handshake)) {
      abandon(child);
      const { selfSigned } = await import('./self-signed.js');
      return ProviderProcess.start(provider, settings, await selfSigned('localhost'));
    }
    if (!handshake) {
      abandon(child);
      const message = `The provider ${provider.source} did not start as a plugin of protocol 5 or 6.`;
      throw new LedgerError('unavailable', 'provider_start', message, {
        remedy: 'Set TF_LOG=debug to see what it wrote, or add --no-tap to let the engine start it.',
      });
    }

    const session = grpcClient(connectTo(handshake, client));
    // A provider that prints blocks for ever unless this stream is read.
    streamingCall(openCall(session, '/plugin.GRPCStdio/StreamStdio'), NO_MESSAGE, (message) =>
      log(ProtoMessage.parse(message).string(STDIO_DATA).trimEnd()),
    ).catch(() => undefined);
    return new ProviderProcess(handshake.protocol, child, session, ended);
  }

  get isAlive(): boolean {
    return !this.session.closed && !this.session.destroyed;
  }

  open(path: string, cancel?: AbortSignal): ClientHttp2Stream {
    if (!this.isAlive) throw new GrpcError(GRPC_STATUS.unavailable, 'the provider has exited');
    return openCall(this.session, path, cancel);
  }

  async close(): Promise<void> {
    // The provider drops the connection as it shuts down, so this call has no answer.
    if (this.isAlive)
      unaryCall(this.open('/plugin.GRPCController/Shutdown'), NO_MESSAGE).catch(() => undefined);
    await within(this.ended, SHUTDOWN_TIMEOUT_MS);
    abandon(this.child);
    this.session.destroy();
    await this.ended;
  }
}
