// Finds, and if need be installs, the real programs that tests, benchmarks and the demo run.
// Plain JavaScript, so that any node script can import it without a build.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const TOOLS_DIR = fileURLToPath(new URL('../../.tools', import.meta.url));
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const INSTALL_TRIES = 2;
const SHARED_TEMP_DIR = '/var/tmp';
const TERRAFORM_REGISTRY = 'registry.terraform.io';

/** Whom PostgreSQL must run as: it refuses root. Undefined for anyone else. */
export const POSTGRES_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** Releases that `test:full` also runs, by the name that `findTool` takes. Each is a set of its own. */
export const OLDER_ENGINES = {
  'terraform-1.9.8': { program: 'terraform', package: 'terraform=1.9.8' },
  'tofu-1.9.1': { program: 'tofu', package: 'opentofu=1.9.1' },
  'terraform-0.12.31': { program: 'terraform', package: 'terraform=0.12.31' },
};

/** Each set is one conda-forge environment. `heavy` is several gigabytes. */
const TOOL_SETS = {
  base: {
    programs: ['terraform', 'tofu', 'postgres', 'initdb'],
    packages: [
      'terraform=1.15.5',
      'opentofu=1.11.5',
      'postgresql=18',
      'terraform-provider-local=2.9',
      'terraform-provider-null=3.3',
      'terraform-provider-random=3.9',
      'terraform-provider-restapi=3.0',
      'terraform-provider-time=0.14',
      'terraform-provider-tls=4.3',
    ],
  },
  heavy: {
    programs: ['moto_server', 'kube-apiserver', 'etcd', 'docker-compose'],
    packages: [
      'terraform-provider-aws=6.46',
      'terraform-provider-kubernetes=3.1',
      'moto=5.1',
      'flask',
      'flask-cors',
      'kubernetes-server=1.34',
      'etcd',
      'docker-compose',
    ],
  },
  // Its package needs an engine, and would otherwise fetch the newest.
  terragrunt: { programs: ['terragrunt'], packages: ['terragrunt=1.0.6', 'terraform=1.15.5'] },
  pipelines: { programs: ['actionlint', 'opa'], packages: ['actionlint=1.7', 'opa=1.17'] },
  firefox: { programs: ['firefox', 'geckodriver'], packages: ['firefox=157', 'geckodriver=0.37'] },
  'query-peers': { programs: ['jq', 'duckdb'], packages: ['jq=1.8', 'duckdb-cli=1.5'] },
  ...Object.fromEntries(
    Object.entries(OLDER_ENGINES).map(([name, engine]) => [
      name,
      { programs: [name], packages: [engine.package] },
    ]),
  ),
};

const SETS_WITH_PROVIDERS = ['base', 'heavy'];

/** @typedef {'base' | 'heavy' | 'terragrunt' | 'pipelines' | 'firefox' | 'query-peers' | keyof typeof OLDER_ENGINES} ToolSet */

/**
 * Installs what is not there yet and returns the programs that are still missing.
 * @param {ToolSet[]} sets
 */
export function installTools(sets = ['base']) {
  const installer = INSTALLERS.map(findOnPath).find(Boolean);
  for (const set of sets) {
    for (let tries = 0; installer && !installedPrefix(set) && tries < INSTALL_TRIES; tries++) {
      install(installer, set);
    }
  }
  return missingTools(sets);
}

/** @param {ToolSet[]} sets */
export function missingTools(sets) {
  return sets.flatMap((set) => TOOL_SETS[set].programs).filter((program) => !findTool(program));
}

/** @param {string[]} programs */
export function describeMissing(programs) {
  return (
    `Not found: ${programs.join(', ')}. Install micromamba (https://mamba.readthedocs.io), mamba or conda ` +
    'and run this again to have them fetched into .tools, or put them on PATH.'
  );
}

/**
 * @param {string} program such as `terraform`, or `terraform-1.9.8` for one of the older engines
 * @returns {string | undefined} its path, in .tools or else on PATH
 */
export function findTool(program) {
  const older = program in OLDER_ENGINES && installedPrefix(program);
  if (older) return path.join(older, 'bin', OLDER_ENGINES[program].program);
  const sets = [...SETS_WITH_PROVIDERS, 'terragrunt', 'pipelines', 'firefox', 'query-peers'];
  const folders = installedPrefixes(sets).map((prefix) => path.join(prefix, 'bin'));
  return findIn(folders, program) ?? findOnPath(program);
}

/** @param {string} program */
export function requireTool(program) {
  const found = findTool(program);
  if (!found) throw new Error(describeMissing([program]));
  return found;
}

/** Folders that serve as a `filesystem_mirror` for both engines. None when the engines came from PATH. */
export function providerMirrors() {
  return installedPrefixes(SETS_WITH_PROVIDERS).map((prefix) => path.join(prefix, 'plugins'));
}

/**
 * A conda environment cannot be moved, so each attempt builds its own and publishes it with one symbolic
 * link. That needs no lock: a half-built environment is never seen, and the loser of a race discards its own.
 * @param {string} installer
 * @param {ToolSet} set
 */
function install(installer, set) {
  const attempt = fs.mkdtempSync(path.join(environmentsFolder(), `tfledger-${set}.`));
  fs.chmodSync(attempt, 0o755);
  const prefix = path.join(attempt, 'env');
  const channel = ['--override-channels', '-c', 'conda-forge'];
  process.stderr.write(`\nInstalling the ${set} test tools into .tools. This happens once.\n`);
  try {
    const args = ['create', '-y', '-p', prefix, ...channel, ...TOOL_SETS[set].packages];
    execFileSync(installer, args, { stdio: 'pipe', maxBuffer: Infinity });
    if (SETS_WITH_PROVIDERS.includes(set)) shareProvidersWithTofu(path.join(prefix, 'plugins'));
    // A link may have outlived an environment in the shared temporary folder.
    if (!installedPrefix(set)) fs.rmSync(linkPath(set), { force: true });
    fs.symlinkSync(prefix, linkPath(set));
  } catch (error) {
    fs.rmSync(attempt, { recursive: true, force: true });
    if (!installedPrefix(set)) process.stderr.write(`The installation failed: ${error.message}\n`);
  }
}

/** `.tools`, unless PostgreSQL's user cannot reach it, as under /root; `.tools` then holds only the links. */
function environmentsFolder() {
  fs.mkdirSync(TOOLS_DIR, { recursive: true });
  const folder = fs.realpathSync(TOOLS_DIR);
  const isReachable = spawnSync('test', ['-x', folder], { ...POSTGRES_USER, cwd: '/' }).status === 0;
  return isReachable ? folder : SHARED_TEMP_DIR;
}

/** OpenTofu looks for the same providers under its own registry's name. */
function shareProvidersWithTofu(plugins) {
  for (const entry of fs.readdirSync(path.join(plugins, TERRAFORM_REGISTRY), { recursive: true })) {
    const source = path.join(plugins, TERRAFORM_REGISTRY, entry);
    if (!fs.statSync(source).isFile()) continue;
    const target = path.join(plugins, 'registry.opentofu.org', entry);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.linkSync(source, target);
  }
}

/** The name depends on the packages, so changing a version installs afresh. */
function linkPath(set) {
  const digest = createHash('sha256').update(TOOL_SETS[set].packages.join()).digest('hex');
  return path.join(TOOLS_DIR, `${set}-${digest.slice(0, 8)}`);
}

function installedPrefix(set) {
  return fs.existsSync(linkPath(set)) ? fs.realpathSync(linkPath(set)) : undefined;
}

function installedPrefixes(sets) {
  return sets.map(installedPrefix).filter(Boolean);
}

function findOnPath(program) {
  return findIn((process.env.PATH ?? '').split(path.delimiter), program);
}

function findIn(folders, program) {
  return folders.map((folder) => path.resolve(folder, program)).find((file) => fs.existsSync(file));
}
