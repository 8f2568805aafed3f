import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { killEngine, killEverything, stoppedRun } from './kills.js';
import type { Ledger } from './ledger.js';
import { RestApi, restapiRequirement, type ApiRequest } from './rest-api.js';
import type { Engine } from './workspace.js';

export const VICTIMS = ['engine', 'group', 'everything', 'server'] as const;

export interface KillPoint {
  readonly victim: (typeof VICTIMS)[number];
  /** How many mutations reach the API before the one that is in flight at the kill. */
  readonly after: number;
  /** Whether the API carries that one out. */
  readonly afterEffect: boolean;
}

const PARALLELISM = 10;

/** What the second generation sends: 50 identical creates, 4 + 4 replacements, 4 updates and 4 deletes. */
const PLANNED = { POST: 58, DELETE: 12, PUT: 4 };

function configuration(api: RestApi): Record<string, string> {
  const object = (name: string, count: string, data: string, more = ''): string => `
    resource "restapi_object" "${name}" {
      count                   = ${count}
      path                    = "/things"
      data                    = jsonencode({ name = "${name}", ${data} })
      ignore_server_additions = true
      ${more}
    }`;
  const replaced = (name: string, more = ''): string =>
    object(name, '4', 'gen = var.gen', `force_new = ["gen"]\n${more}`);
  return {
    'main.tf': `${restapiRequirement()}${api.provider()}${api.provider('alias = "other"')}
      variable "gen" { default = 1 }
      ${object('same', 'var.gen == 1 ? 0 : 50', '')}
      ${object('dropped', 'var.gen == 1 ? 4 : 0', '')}
      ${object('updated', '4', 'gen = var.gen')}
      ${replaced('replaced')}
      module "child" {
        source    = "./child"
        for_each  = toset(["a"])
        gen       = var.gen
        providers = { restapi = restapi.other }
      }`,
    'child/main.tf': `${restapiRequirement()}variable "gen" {}
      ${replaced('first', 'lifecycle { create_before_destroy = true }')}`,
  };
}

export function killPoints(seed: number, victim: KillPoint['victim'], count: number): KillPoint[] {
  const mutations = PLANNED.POST + PLANNED.DELETE + PLANNED.PUT;
  const point = fc.record({ after: fc.integer({ min: 0, max: mutations - 1 }), afterEffect: fc.boolean() });
  return fc.sample(fc.noBias(point), { seed, numRuns: count }).map((drawn) => ({ victim, ...drawn }));
}

function idsIn(state: any): string[] {
  return state.resources.flatMap(({ instances }: any) =>
    instances.map(({ attributes }: any) => attributes.id),
  );
}

/**
 * Kills an apply, recovers it from another machine, and holds the result against what the API really has.

 */
export async function killAndRecover(
  ledger: Ledger,
  engine: Engine,
  state: string,
  point: KillPoint,
): Promise<void> {
  const api = await RestApi.start();
  const workspace = ledger.workspace(engine, state, configuration(api), {
    TFLEDGER_RETRY_FOR: '1s',
    TF_HTTP_RETRY_MAX: '0',
  });
  const cli = ledger.cliIn(workspace).with({ env: { TFLEDGER_SPOOL: workspace.path('spool') } });
  await workspace.init();
  await workspace.apply();
  api.requests.length = 0;

  const isMutation = ({ method }: ApiRequest): boolean => method !== 'GET';
  const hold = api.hold({ where: isMutation, skip: point.after, times: 1, afterEffect: point.afterEffect });
  const apply = cli.spawn(['apply', '-auto-approve', '-var=gen=2', `-parallelism=${PARALLELISM}`]);
  const held = await Promise.race([
    hold.reached,
    apply.finished.then(({ output }) => Promise.reject(new Error(output))),
  ]);
  if (point.victim === 'engine') killEngine(apply);
  if (point.victim === 'group') await apply.killGroup();
  if (point.victim === 'everything') killEverything(apply);
  if (point.victim === 'server') await ledger.kill();
  // While the recorder lives it gets the answer. Otherwise the request stays unanswered for good.
  const recorderLives = point.victim === 'engine' || point.victim === 'server';
  if (recorderLives) hold.release();
  expect((await apply.finished).code).not.toBe(0);
  if (point.victim === 'server') await ledger.restart();

  const run = await stoppedRun(ledger, state);
  const spool = point.victim === 'server' ? ['--spool', workspace.path(`spool/${run.id}.spool`)] : [];
  // The spool is found by itself on the run's own machine, and named on any other.
  const report = await (point.afterEffect && spool.length > 0
    ? cli.json(['recover', '--yes'])
    : ledger.cli.json(['recover', run.id, '--yes', ...spool]));
  if (spool[1]) expect(existsSync(spool[1])).toBe(!point.afterEffect);
  const doubts = (operation: string): any[] =>
    report.inDoubt.filter((doubt: any) => doubt.operation === operation);
  expect(report.conflicts).toEqual([]);
  expect(report.inDoubt.length).toBeLessThanOrEqual(recorderLives ? 0 : PARALLELISM);
  if (!recorderLives)
    expect(doubts({ POST: 'create', PUT: 'update' }[held.method] ?? 'delete')).not.toEqual([]);

  const ids = idsIn(JSON.parse(String(await ledger.readState(state))));
  const lost = [...api.objects.values()].filter(({ id }) => !ids.includes(id));
  for (const name of new Set(lost.map((object) => object.name))) {
    const listed = doubts('create').filter(({ sent }) => JSON.parse(sent.data).name === name);
    expect(lost.filter((object) => object.name === name).length).toBeLessThanOrEqual(listed.length);
  }
  const deletesInDoubt = doubts('delete').map(({ sent }) => sent.id);
  expect(ids.filter((id) => !api.objects.has(id) && !deletesInDoubt.includes(id))).toEqual([]);

  // The plain engine finishes the work, which also shows that the lock is free and the state is valid.
  await workspace.apply('-var=gen=2');
  const done = (method: string): number =>
    api
      .requestsOf(method)
      .filter((request) => (request.status ?? 500) < 300 || (request === held && point.afterEffect)).length;
  expect({ POST: done('POST') - lost.length, DELETE: done('DELETE') }).toEqual({
    POST: PLANNED.POST,
    DELETE: PLANNED.DELETE,
  });
  expect(done('PUT')).toBeGreaterThanOrEqual(PLANNED.PUT);
  expect(done('PUT')).toBeLessThanOrEqual(PLANNED.PUT + doubts('update').length);
  expect([...idsIn(await workspace.state()), ...lost.map(({ id }) => id)].sort()).toEqual(
    [...api.objects.keys()].sort(),
  );
}
