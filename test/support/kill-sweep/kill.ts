import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { killEngine, killEverything, stoppedRun, waitForRun } from '../kills.js';
import type { Ledger } from '../ledger.js';
import type { OtherBackend } from '../other-backends.js';
import type { ApiRequest, RestApi } from '../rest-api.js';
import { waitFor } from '../wait.js';
import type { Engine } from '../workspace.js';
import { faultsOf, heldIn, nameOf, outsideState, type Aftermath } from './oracle.js';
import type { KillPoint } from './points.js';
import { siteFor, type Site } from './site.js';
import {
  FINAL_NAMES,
  GONE_FILE,
  IMPORTED,
  isRefused,
  nameIn,
  PROVISIONED_FILE,
  type Thing,
} from './stack.js';

/** Neither engine saves during an apply until 20 seconds after its first result. */
const STALL_MS = 21_000;

const isMutation = ({ method }: ApiRequest): boolean => method !== 'GET';
const thingsOf = (api: RestApi): Thing[] => [...api.objects.values()] as Thing[];

/** While the recorder lives it gets the answers in flight. Otherwise they are lost for good. */
const recorderLives = ({ victim }: KillPoint): boolean => victim === 'engine' || victim === 'server';

/** Kills an apply, recovers it from another machine, and holds the result against what the API really has. */
export async function killAndRecover(
  ledger: Ledger,
  engine: Engine,
  state: string,
  point: KillPoint,
  backend?: OtherBackend,
): Promise<void> {
  const site = await siteFor(
    ledger,
    engine,
    state,
    {
      ...(point.victim === 'server' && { TFLEDGER_RETRY_FOR: '1s' }),
      TF_HTTP_RETRY_MAX: '0',
    },
    backend,
  );
  const { start, api, workspace } = site;
  const held = await applyUntilKilled(site, point);
  const report = await recover(site, point);
  const aftermath: Aftermath = {
    ...{ start, report, things: thingsOf(api), state: await site.read() },
    refused: api.requestsOf('POST').flatMap(({ status, body }) => (status === 400 ? [body!.name] : [])),
    fileExists: existsSync(workspace.path(GONE_FILE)),
    provisionerRan: existsSync(workspace.path(PROVISIONED_FILE)),
  };
  expect(faultsOf(aftermath)).toEqual([]);
  expect(report.conflicts).toEqual([]);
  expect(report.inDoubt.length).toBeLessThanOrEqual(recorderLives(point) ? 0 : point.parallelism);
  if (!recorderLives(point)) expect(report.inDoubt.map(nameOf)).toContain(held);
  await finish(site, aftermath);
}

/** Resolves with the name of the object whose call was in flight. */
async function applyUntilKilled(
  { ledger, state, api, cli, backend, read }: Site,
  point: KillPoint,
): Promise<string> {
  const stored = await read();
  let reach!: (name: string) => void, release!: () => void;
  const reached = new Promise<string>((resolve) => (reach = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  let arrived = 0;
  let stall: Promise<void> | undefined;
  api.script({ where: isMutation }, async (request, carryOut) => {
    const [index, name] = [arrived++, nameIn(api, request)];
    const answer = () => (isRefused(api, request) ? { status: 400, body: { error: 'refused' } } : carryOut());
    if (index >= (point.stallAfter ?? Infinity)) await (stall ??= sleep(STALL_MS));
    if (index !== point.after) return answer();
    const early = point.afterEffect ? answer() : undefined;
    reach(name);
    await released;
    return early ?? answer();
  });

  const apply = cli.spawn(['apply', '-auto-approve', `-parallelism=${point.parallelism}`]);
  const held = await Promise.race([
    reached,
    apply.finished.then(({ output }) => Promise.reject(new Error(`After ${arrived} mutations:\n${output}`))),
  ]);
  if (point.interrupts) apply.child.kill('SIGINT');
  const hasSnapshot = point.interrupts || point.stallAfter !== undefined;
  if (hasSnapshot && backend) await waitFor('a snapshot', async () => ![stored, ''].includes(await read()));
  else if (hasSnapshot) await waitForRun(ledger, state, 'a snapshot', ({ versions }) => versions.length > 0);
  if (point.victim === 'engine') killEngine(apply);
  if (point.victim === 'group') await apply.killGroup();
  if (point.victim === 'everything') killEverything(apply);
  if (point.victim === 'server') await ledger.kill();
  if (recorderLives(point)) release();
  expect((await apply.finished).code).not.toBe(0);
  if (point.victim === 'server') await ledger.restart();
  return held;
}

async function recover({ ledger, state, workspace, cli, backend }: Site, point: KillPoint): Promise<any> {
  const { id } = await stoppedRun(ledger, state);
  // An engine that has lost only the ledger still saves to another backend, so the run may need nothing.
  if (backend) return (await cli.json(['recover', id, '--yes'])) ?? ledger.api(`/runs/${id}/recovery`);
  if (point.victim !== 'server') return ledger.cli.json(['recover', id, '--yes']);
  // The spool is found by itself on the run's own machine, and named on any other.
  const spool = workspace.path(`spool/${id}.spool`);
  const report = await (point.afterEffect
    ? cli.json(['recover', '--yes'])
    : ledger.cli.json(['recover', id, '--yes', '--spool', spool]));
  expect(existsSync(spool)).toBe(!point.afterEffect);
  return report;
}

/** The plain engine does the rest and repeats nothing, which also shows that the lock is free and the state valid. */
async function finish({ api, workspace, read }: Site, aftermath: Aftermath): Promise<void> {
  for (const { id } of outsideState(aftermath)) if (id !== IMPORTED.id) api.objects.delete(id);
  api.heal();
  api.requests.length = 0;
  workspace.write({ mended: '' });
  await workspace.apply();

  const ids = (objects: readonly Thing[]): string[] => objects.map(({ id }) => id).sort();
  expect(
    thingsOf(api)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(FINAL_NAMES);
  expect(ids(heldIn(await read()))).toEqual(ids(thingsOf(api)));
  const done = ids(heldIn(aftermath.state).filter(({ gen, tainted }) => gen === 2 && !tainted));
  const repeated = api.requests
    .filter(isMutation)
    .filter(({ path }) => done.includes(path.split('/').at(-1)!));
  expect(repeated).toEqual([]);
}
