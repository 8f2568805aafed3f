// Real states, from many engine versions and projects, come back byte for byte.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger, PROJECT_ROOT, STATE_FIXTURES } from '../support/index.js';

// Other projects' test states cannot be copied here. They are checked when they lie beside the checkout.
const PUBLIC_STATES = join(PROJECT_ROOT, '../shared/data/public');

interface Sample {
  name: string;
  bytes: Buffer;
  /** Undefined for a state that is stored as opaque. */
  objects?: number;
}

function ownSamples(): Sample[] {
  const names = readdirSync(STATE_FIXTURES).filter((name) => name.endsWith('.tfstate'));
  return names.map((name) => {
    const bytes = readFileSync(join(STATE_FIXTURES, name));
    const { resources, modules } = JSON.parse(String(bytes));
    const legacy = modules?.flatMap((module: any) => Object.values(module.resources));
    const objects =
      resources?.flatMap((resource: any) => resource.instances) ??
      legacy?.flatMap((resource: any) => [resource.primary, ...resource.deposed].filter(Boolean));
    return { name, bytes, objects: objects?.length };
  });
}

function publicSamples(): Sample[] {
  if (!existsSync(PUBLIC_STATES)) return [];
  const rows = readFileSync(join(PUBLIC_STATES, 'SOURCES.tsv'), 'utf8').trim().split('\n');
  return rows
    .map((row) => row.split('\t') as [string, ...string[]])
    .filter(([name]) => name.endsWith('.tfstate'))
    .map(([name, , , , format, objects]) => ({
      name,
      bytes: readFileSync(join(PUBLIC_STATES, name)),
      objects: format === '3' || format === '4' ? Number(objects) : undefined,
    }));
}

const samples = [...ownSamples(), ...publicSamples()];

describe('a real state', () => {
  let ledger: Ledger;
  beforeAll(async () => {
    ledger = await Ledger.start();
    for (const { name, bytes } of samples) await ledger.writeState(name, bytes);
    // What comes back must come from the store, not from the memory of the process that wrote it.
    await ledger.restart();
  });

  it.each(samples)('comes back byte for byte: $name', async ({ name, bytes }) => {
    expect((await ledger.readState(name)).equals(bytes)).toBe(true);
  });

  it.each(samples.filter((sample) => sample.objects !== undefined))(
    'has its $objects objects: $name',
    async ({ name, objects }) => {
      expect((await ledger.api(`/states/${name}/resources`)).items).toHaveLength(objects!);
    },
  );
});
