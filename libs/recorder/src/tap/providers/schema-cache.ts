import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '#local';
import { ProtoMessage, ProviderSchema } from '#terraform';

const ENTRY = { protocol: 1, schema: 2, identities: 3 } as const;
const MAX_ENTRIES = 40;
const SWITCH = /^(|true|false|0|1)$/i;

/**
 * A schema depends on more than the program: an attribute is optional when its variable is set, and
 * variables switch features on. So the names of the variables count, and the values that are switches.
 */
function keyOf(packageHash: string, env: Environment): string {
  const variables = Object.entries(env).map(([name, value = '']) =>
    SWITCH.test(value) ? `${name}=${value}` : name,
  );
  return createHash('sha256')
    .update(JSON.stringify([packageHash, variables.sort()]))
    .digest('hex');
}

/** Schemas on disk, by provider package. It only saves time, so its failures are misses. */
export class SchemaCache {
  constructor(
    private readonly directory: string,
    private readonly env: Environment,
  ) {}

  async read(packageHash: string): Promise<ProviderSchema | undefined> {
    try {
      const entry = ProtoMessage.parse(await readFile(this.pathOf(packageHash)));
      const [protocol, schema] = [entry.integer(ENTRY.protocol), entry.bytes(ENTRY.schema)];
      if ((protocol !== 5 && protocol !== 6) || !schema) return undefined;
      return new ProviderSchema(protocol, { schema, identities: entry.bytes(ENTRY.identities) });
    } catch {
      return undefined;
    }
  }

  async write(packageHash: string, { protocol, responses }: ProviderSchema): Promise<void> {
    const entry = ProtoMessage.of({
      [ENTRY.protocol]: protocol,
      [ENTRY.schema]: responses.schema,
      [ENTRY.identities]: responses.identities,
    });
    const draft = join(this.directory, randomUUID());
    try {
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      await writeFile(draft, entry.encode());
      await rename(draft, this.pathOf(packageHash));
      await this.dropOldest();
    } catch {
      // The next run asks the provider again.
    }
  }

  private pathOf(packageHash: string): string {
    return join(this.directory, keyOf(packageHash, this.env));
  }

  private async dropOldest(): Promise<void> {
    const paths = (await readdir(this.directory)).map((name) => join(this.directory, name));
    const entries = await Promise.all(
      paths.map(async (path) => ({ path, time: (await stat(path)).mtimeMs })),
    );
    for (const { path } of entries.sort((a, b) => b.time - a.time).slice(MAX_ENTRIES)) await rm(path);
  }
}
