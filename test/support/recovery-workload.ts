import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from './ledger.js';

const FILES = ['main.tf', 'child/main.tf', 'child/inner/main.tf'];

/** A configuration whose second generation creates, updates, replaces and deletes, in and out of modules. */
export const EVERY_KIND_OF_CHANGE: Record<string, string> = Object.fromEntries(
  FILES.map((name) => [name, readFileSync(join(PROJECT_ROOT, 'test/fixtures/recovery', name), 'utf8')]),
);

export const SECOND_GENERATION = '-var=generation=2';

/** Each object of a parsed state by name, without what differs between two honest copies of it. */
export function objectsOf(state: any): Record<string, any> {
  const objects = state.resources.flatMap(({ module, type, name, provider, instances }: any) =>
    instances.map(({ index_key: key, deposed, identity_schema_version: _, ...instance }: any) => [
      `${module ? `${module}.` : ''}${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}${deposed ? ' (deposed)' : ''}`,
      {
        provider,
        ...instance,
        sensitive_attributes: instance.sensitive_attributes
          .map((path: unknown) => JSON.stringify(path))
          .sort(),
      },
    ]),
  );
  return Object.fromEntries(objects);
}
