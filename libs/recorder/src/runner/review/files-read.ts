import { createHmac } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PlanRecorded } from '#recording';
import { Configuration, nameOfFile, proposesChanges, type Plan, type PlanFile } from '#terraform';
import type { Job } from '../job.js';

const MAX_FILES = 1000;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

async function fingerprintOf(path: string, key: Buffer): Promise<string> {
  const stats = await stat(path);
  // Reading a pipe would take its content from the engine.
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('Not a small file');
  const hmac = createHmac('sha256', key);
  await pipeline(createReadStream(path), hmac);
  return (hmac.read() as Buffer).toString('base64url');
}

/**
 * The files that the configuration's expressions read. A plan does not hold them, and the engine reads a template only
 * during the apply if one of its values is unknown.
 */
export async function filesRead(
  { settings, recording }: Job,
  plan: Plan,
  file: PlanFile | undefined,
): Promise<PlanRecorded['files']> {
  if (!file || !proposesChanges(plan, false)) return undefined;
  const { modules, moduleDirectories } = file;
  if (
    ![...modules.values()].some((sources) =>
      [...sources.values()].some((source) => /file\w*\s*\(/.test(source)),
    )
  )
    return undefined;
  const key = Buffer.from(recording.session.fingerprintKey, 'base64');
  const inputs = new Map(new Configuration(modules).files.map((input) => [nameOfFile(input), input]));
  const files = [];
  for (const [name, { module, path }] of [...inputs].slice(0, MAX_FILES)) {
    const place = resolve(settings.directory, moduleDirectories.get(module) ?? '.', path);
    const fingerprint = await fingerprintOf(place, key).catch(() => undefined);
    if (fingerprint !== undefined) files.push({ name, fingerprint });
  }
  return files;
}
