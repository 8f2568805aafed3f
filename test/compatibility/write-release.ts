// `npm run release:fixtures`: writes this version's folder in test/fixtures/releases.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, hostname, userInfo } from 'node:os';
import { join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { stringifyJson } from '#core';
import {
  cleanUp,
  Cli,
  installTools,
  isolatedLedgerEnv,
  Postgres,
  Program,
  PROJECT_ROOT,
  requireTool,
  tempDir,
} from '../support/index.js';
import { decryptEverything } from '../support/stored-payloads.js';
import { recordAnswers, recordFiles } from './answers.js';
import { compile, CURRENT_TYPES } from './declarations.js';
import { coverageGaps, declaredEventTypes, storedEventTypes } from './event-types.js';
import { makeHistory } from './history.js';
import { readReleased, type Release, RELEASES_DIR } from './release.js';
import { currentRuntime } from './runtime.js';

/** No account has it, so the engine takes its user's name from USER. */
const NOBODY = 54321;

/** Locks and runs name the user and the host, so the work is done in namespaces where both are "fixture". */
function rerunAnonymously(): number {
  installTools(['base']);
  const paths = [PROJECT_ROOT, homedir(), join(PROJECT_ROOT, '.tools'), join(PROJECT_ROOT, 'node_modules')]
    .filter(existsSync)
    .map((path) => realpathSync(path));
  const traces = [
    ...paths.map((path) => `${path}/`),
    `${userInfo().username}@`,
    `@${hostname()}"`,
    `"${hostname()}"`,
  ];
  const script = `hostname fixture && exec unshare --map-user=${NOBODY} --map-group=${NOBODY} "$@"`;
  const again = [
    process.execPath,
    ...process.execArgv,
    ...process.argv.slice(1),
    '--traces',
    JSON.stringify(traces),
  ];
  const { status, error } = spawnSync(
    'unshare',
    ['--map-root-user', '--uts', 'sh', '-c', script, 'sh', ...again],
    {
      stdio: 'inherit',
      env: { ...process.env, TMPDIR: '/tmp' },
    },
  );
  if (error) throw new Error('This needs Linux and its unshare command.', { cause: error });
  return status ?? 1;
}

/** One line to a member, which keeps the file small and its diffs readable. */
function writeJson(path: string, content: object): void {
  const lines = Object.entries(content).map(
    ([name, value]) => `${JSON.stringify(name)}: ${stringifyJson(value)}`,
  );
  writeFileSync(path, `{\n${lines.join(',\n')}\n}\n`);
}

function copyTypes(directory: string): void {
  const dist = join(PROJECT_ROOT, 'dist');
  for (const { fileName } of compile([CURRENT_TYPES]).getSourceFiles()) {
    if (fileName.startsWith(dist)) cpSync(fileName, join(directory, relative(dist, fileName)));
  }
  writeJson(join(directory, 'package.json'), { type: 'module', imports: { '#*': './libs/*/src/index.js' } });
}

function textBelow(directory: string): string {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(json|ts)$/.test(name))
    .map((name) => readFileSync(join(directory, name), 'utf8'))
    .join('\n');
}

async function writeRelease(directory: string, traces: string[]): Promise<void> {
  const { ledger, queries, ...history } = await makeHistory(console.log);
  console.log('Answers, the backup and the interfaces');
  const files = await recordFiles(ledger);
  writeJson(join(directory, 'answers.json'), await recordAnswers(ledger, queries));
  writeJson(join(directory, 'openapi.json'), await ledger.api('/openapi.json'));
  await ledger.cli.run(['backup', join(directory, 'ledger.backup')]);
  const { checkpoint } = await ledger.api('/verify', { method: 'POST' });
  await ledger.kill('SIGTERM');
  const database = join(ledger.dataDir, 'ledger.sqlite');
  if (existsSync(`${database}-wal`)) throw new Error('The server did not close its store.');
  writeFileSync(join(directory, 'ledger.sqlite.gz'), gzipSync(readFileSync(database)));

  const release: Release = {
    ...history,
    writtenAt: new Date().toISOString(),
    checkpoint,
    files,
    eventTypes: declaredEventTypes(),
  };
  writeJson(join(directory, 'release.json'), release);
  writeJson(join(directory, 'runtime.json'), await currentRuntime());
  copyTypes(join(directory, 'types'));
  cpSync(join(PROJECT_ROOT, 'test/compatibility/user-program.ts'), join(directory, 'user-program.ts'));
  const clear = await decryptEverything(ledger);
  const everything = clear + textBelow(directory);
  const problems = [
    ...coverageGaps(release, await storedEventTypes(ledger.dataDir)),
    ...traces
      .filter((trace) => everything.includes(trace))
      .map((trace) => `The folder holds ${trace} of this machine`),
    ...release.secrets
      .filter((secret) => !clear.includes(secret))
      .map((secret) => `${secret} was never stored`),
  ];
  if (problems.length > 0) throw new Error(`Mend test/compatibility/history.ts:\n${problems.join('\n')}`);
}

/** The backup, as this version restores it into PostgreSQL. */
async function postgresDump(directory: string): Promise<Buffer> {
  const url = await (await Postgres.start()).createDatabase();
  const { testMasterKey } = readReleased<Release>(directory, 'release.json');
  const env = { ...isolatedLedgerEnv(), TFLEDGER_STORE: url, TFLEDGER_MASTER_KEY: testMasterKey };
  await new Cli({ env }).run(['restore', join(directory, 'ledger.backup')]);
  return gzipSync((await new Program([requireTool('pg_dump')]).run(['--no-owner', url])).stdoutBytes);
}

const { values } = parseArgs({ options: { replace: { type: 'boolean' }, traces: { type: 'string' } } });
const { version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));
const target = join(RELEASES_DIR, version);
if (existsSync(target) && !values.replace) {
  console.error(
    `${target} exists. Raise the version in package.json or, if it was never released, add --replace.`,
  );
  process.exit(1);
}
try {
  if (values.traces === undefined) {
    process.exitCode = rerunAnonymously();
    // PostgreSQL starts only for a user who has an account.
    const dump = join(PROJECT_ROOT, 'test/fixtures/postgres', `${version}.sql.gz`);
    if (process.exitCode === 0) writeFileSync(dump, await postgresDump(target));
  } else {
    const draft = tempDir('release');
    await writeRelease(draft, JSON.parse(values.traces));
    rmSync(target, { recursive: true, force: true });
    cpSync(draft, target, { recursive: true });
    console.log(`Wrote ${relative(PROJECT_ROOT, target)}`);
  }
} finally {
  await cleanUp();
}
