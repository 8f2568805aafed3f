import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { LedgerError } from '#core';
import { parseProviderSource, type LockedProvider } from '#terraform';

export interface InstalledProvider extends LockedProvider {
  readonly executable: string;
  /** The `h1:` hash of the package as it is on disk. */
  readonly hash: string;
}

const GO_NAMES: Readonly<Record<string, string>> = { win32: 'windows', x64: 'amd64', ia32: '386' };
const READ_BYTES = 4 * 1024 * 1024;

/** Where `init` puts the provider's package. */
export function packageDirectory(dataDirectory: string, { source, version }: LockedProvider): string {
  const platform = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join('_');
  return join(dataDirectory, 'providers', source, version, platform);
}

async function filesIn(directory: string): Promise<string[]> {
  const names = await readdir(directory, { recursive: true });
  const kinds = await Promise.all(names.map((name) => stat(join(directory, name))));
  return names
    .filter((_name, index) => kinds[index]?.isFile())
    .map((name) => name.replaceAll(sep, '/'))
    .sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

async function packageHash(directory: string, files: readonly string[]): Promise<string> {
  const summary = createHash('sha256');
  for (const name of files) {
    const content = createHash('sha256');
    await pipeline(createReadStream(join(directory, name), { highWaterMark: READ_BYTES }), content);
    summary.update(`${content.digest('hex')}  ${name}\n`);
  }
  return `h1:${summary.digest('base64')}`;
}

/** The engine does not check a provider that it did not start itself, so the tap must. */
export async function verifyInstalled(
  dataDirectory: string,
  locked: LockedProvider,
): Promise<InstalledProvider> {
  const directory = packageDirectory(dataDirectory, locked);
  const files = await filesIn(directory);
  const hash = await packageHash(directory, files);
  const remedy = `Delete ${directory} and run init again. If the checksums still differ, do not trust the package.`;
  if (locked.hashes.length > 0 && !locked.hashes.includes(hash)) {
    const message = `The installed ${locked.source} ${locked.version} matches no checksum in the dependency lock file.`;
    throw new LedgerError('invalid', 'provider_checksum', message, { remedy });
  }
  const prefix = `terraform-provider-${parseProviderSource(locked.source).type}`;
  const name = files.find(
    (file) => file.startsWith(prefix) && /^([_.][^/]*)?$/.test(file.slice(prefix.length)),
  );
  if (name === undefined) {
    throw new LedgerError(
      'invalid',
      'provider_missing',
      `The package of ${locked.source} holds no program.`,
      {
        remedy,
      },
    );
  }
  return { ...locked, executable: join(directory, name), hash };
}
