import { LedgerError } from '#core';
import { grpcPath, ProtoMessage, ProviderSchema, readDiagnostics, type Method } from '#terraform';
import { GRPC_STATUS, GrpcError, unaryCall } from '../proxy/grpc.js';
import type { InstalledProvider } from './installed.js';
import { ListErrors } from './list-errors.js';
import { ProviderProcess, type ProcessSettings } from './provider-process.js';
import type { Provider, ProviderInstance } from './provider.js';
import type { SchemaCache } from './schema-cache.js';

function ask(process: ProviderProcess, method: Method): Promise<Buffer> {
  return unaryCall(process.open(grpcPath(process.protocol, method)), Buffer.alloc(0));
}

async function askSchema(source: string, process: ProviderProcess): Promise<ProviderSchema> {
  const schema = await ask(process, 'GetProviderSchema');
  const error = readDiagnostics('GetProviderSchema', ProtoMessage.parse(schema)).find(
    ({ severity }) => severity === 'error',
  );
  if (error) {
    throw new LedgerError('unavailable', 'provider_schema', `${source} has no schema: ${error.summary}`, {
      remedy: error.detail,
    });
  }
  const identities = await ask(process, 'GetResourceIdentitySchemas').catch((failure: unknown) => {
    if (failure instanceof GrpcError && failure.status === GRPC_STATUS.unimplemented) return undefined;
    throw failure;
  });
  return new ProviderSchema(process.protocol, { schema, identities });
}

/** An installed provider. Each instance is a process of its own, so aliases share nothing. */
export class RealProvider implements Provider {
  private constructor(
    private readonly installed: InstalledProvider,
    private readonly settings: ProcessSettings,
    readonly listErrors: ListErrors,
    readonly schema: ProviderSchema,
    /** The process that gave the schema, kept for the first instance. */
    private spare?: ProviderProcess,
  ) {}

  static async open(
    installed: InstalledProvider,
    given: ProcessSettings,
    cache: SchemaCache,
  ): Promise<RealProvider> {
    const listErrors = new ListErrors();
    const log: ProcessSettings['log'] = (name, line) => {
      listErrors.note(line);
      given.log(name, line);
    };
    const settings = { ...given, log };
    const cached = await cache.read(installed.hash);
    if (cached) return new RealProvider(installed, settings, listErrors, cached);

    const process = await ProviderProcess.start(installed, settings);
    try {
      const schema = await askSchema(installed.source, process);
      // Older providers build their schema when asked, and may build another next time.
      if (schema.isCacheable) await cache.write(installed.hash, schema);
      return new RealProvider(installed, settings, listErrors, schema, process);
    } catch (error) {
      await process.close();
      throw error;
    }
  }

  get source(): string {
    return this.installed.source;
  }

  async start(): Promise<ProviderInstance> {
    const { spare } = this;
    this.spare = undefined;
    if (spare?.isAlive) return spare;

    const process = await ProviderProcess.start(this.installed, this.settings);
    // A provider that dies here fails the call that it was started for.
    if (!this.schema.isCacheable) await ask(process, 'GetProviderSchema').catch(() => undefined);
    return process;
  }

  async close(): Promise<void> {
    await this.spare?.close();
  }
}
