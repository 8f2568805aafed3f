// Writes the attributes that providers' schemas call sensitive, for states that do not mark them.
// Needs micromamba. Each provider is installed from conda-forge, asked for its schema offline, and removed.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installTools, requireTool } from '../test/support/tools.js';

const PROVIDERS =
  'aws azuread azurerm github google helm kubernetes local postgresql random restapi tls vault'.split(' ');
const OUTPUT = new URL('../libs/redaction/src/finding/sensitive-attributes.json', import.meta.url);

function schemaOf(name) {
  const cwd = mkdtempSync(join(tmpdir(), 'tfledger-schema-'));
  const env = { ...process.env, CHECKPOINT_DISABLE: '1', TF_CLI_CONFIG_FILE: join(cwd, 'empty.tfrc') };
  const run = (program, ...args) => execFileSync(program, args, { cwd, env, maxBuffer: Infinity });
  try {
    const channel = ['--override-channels', '-c', 'conda-forge'];
    run('micromamba', 'create', '-y', '-p', join(cwd, 'env'), ...channel, `terraform-provider-${name}`);
    const registry = join(cwd, 'env/plugins/registry.terraform.io');
    const [namespace] = readdirSync(registry);
    const [version] = readdirSync(join(registry, namespace, name));
    const required = { terraform: { required_providers: { [name]: { source: `${namespace}/${name}` } } } };
    writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify(required));
    writeFileSync(env.TF_CLI_CONFIG_FILE, '');
    run(requireTool('terraform'), 'init', '-plugin-dir=env/plugins');
    const { provider_schemas } = JSON.parse(run(requireTool('terraform'), 'providers', 'schema', '-json'));
    return { version, schema: Object.values(provider_schemas)[0] };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** Names joined by dots. The items of a nested map are `*`; those of a list or set have no step. */
function sensitivePaths({ attributes = {}, block_types = {} }) {
  const inside = (name, { nesting_mode }, block) =>
    sensitivePaths(block).map((path) => `${name}${nesting_mode === 'map' ? '.*' : ''}.${path}`);
  return [
    ...Object.entries(attributes).flatMap(([name, { sensitive, nested_type }]) => {
      if (sensitive) return [name];
      return nested_type ? inside(name, nested_type, nested_type) : [];
    }),
    ...Object.entries(block_types).flatMap(([name, nested]) => inside(name, nested, nested.block)),
  ];
}

installTools(['base']);
const versions = {};
const types = {};
for (const name of PROVIDERS) {
  const { version, schema } = schemaOf(name);
  versions[name] = version;
  for (const [type, { block }] of [schema.resource_schemas, schema.data_source_schemas].flatMap((schemas) =>
    Object.entries(schemas ?? {}),
  )) {
    const paths = new Set([...(types[type] ?? []), ...sensitivePaths(block)]);
    if (paths.size > 0) types[type] = [...paths].sort();
  }
}
const rows = Object.keys(types)
  .sort()
  .map((type) => `    "${type}": ${JSON.stringify(types[type])}`);
writeFileSync(
  OUTPUT,
  `{\n  "versions": ${JSON.stringify(versions)},\n  "types": {\n${rows.join(',\n')}\n  }\n}\n`,
);
