import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../simulation/world/random.js';
import { AwsGate, isCreating } from '../support/aws-gate.js';
import {
  describeEachEngine,
  type Engine,
  ENGINES,
  Ledger,
  PROJECT_ROOT,
  startMoto,
  waitFor,
} from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { objectsInMoto, objectsInState } from '../support/moto-objects.js';
import { runsOf } from '../support/recorded-runs.js';

const SEED = process.env.TFLEDGER_TEST_SEED ?? '1';
const KILLS = 10;
/** The kills are spread over this many of the requests that create something, which is nearly all of them. */
const CREATING_REQUESTS = 44;
/** Every create that could start has done so by then. */
const QUIET_MS = 4000;
const TIMEOUT_MS = 1_200_000;
const STACK = Object.fromEntries(
  ['main.tf', 'modules/service/main.tf'].map((name) => [
    name,
    readFileSync(join(PROJECT_ROOT, 'test/fixtures/aws', name), 'utf8'),
  ]),
);

const typeOf = (object: string) => object.split(' ')[0];
const countOf = (items: string[], item: string | undefined) => items.filter((each) => each === item).length;
function without(items: string[], others: string[]): string[] {
  const rest = [...items];
  for (const other of others) if (rest.includes(other)) rest.splice(rest.indexOf(other), 1);
  return rest;
}

/** What the lookup said of each doubt of each kill. */
const outcomes: string[][] = [];

async function killAndFinish(engine: Engine, kill: number): Promise<void> {
  const random = new Random(`${SEED} ${kill}`);
  const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
  const gate = await AwsGate.start(moto.url);
  const workspace = ledger.workspace(
    engine,
    'aws',
    { ...STACK, 'backend.tf': '' },
    { ...moto.env, AWS_ENDPOINT_URL: gate.url },
  );
  const cli = ledger.cliIn(workspace);
  const defaults = await objectsInMoto(moto.url);
  const compare = async () => {
    const real = without(await objectsInMoto(moto.url), defaults);
    const bytes = await (await ledger.fetch('/state/aws')).text();
    const held = bytes.includes('"resources"') ? objectsInState(JSON.parse(bytes)) : [];
    return { outside: without(real, held), ghosts: without(held, real) };
  };

  // From a seeded request on, each that would create something is lost on its way there or on its way back.
  let toPass = Math.floor(((kill + random.below(100) / 100) * CREATING_REQUESTS) / KILLS);
  const toLose = 2 + random.below(7);
  let lastLoss = Infinity;
  gate.fateOf = (action) => {
    if (!isCreating(action) || toPass-- > 0) return 'pass';
    lastLoss = Date.now();
    return random.chance(0.5) ? 'lose-request' : 'lose-answer';
  };
  const apply = cli.spawn(['apply', '--yes']);
  const isDue = () => gate.lost >= toLose || Date.now() > lastLoss + QUIET_MS;
  await waitFor('the kill', () => isDue() || apply.child.exitCode !== null, TIMEOUT_MS);
  expect(apply.child.exitCode).toBeNull();
  killEverything(apply);
  await waitFor('moto to finish', () => gate.busy === 0);
  gate.fateOf = () => 'pass';

  await cli.run(['recover', '--yes', '--force']);
  const recovered = await compare();
  const rows: any[] = JSON.parse((await cli.attempt(['doubts', 'adopt', '--yes', '--json'])).stdout);
  outcomes.push(rows.map(({ outcome }) => outcome));
  const typesWith = (...wanted: string[]) =>
    rows.filter(({ outcome }) => wanted.includes(outcome)).map(({ resourceType }) => resourceType);
  const lines = rows.map(({ address, outcome, reason = '' }) => `  ${outcome} ${address} ${reason}\n`);
  process.stderr.write(
    `Kill ${kill + 1}, ${engine}: ${recovered.outside.length} objects outside the state\n${lines.join('')}`,
  );

  // Each adoption took a real object, and each object that is still outside has a doubt that is still open.
  const adopted = await compare();
  expect([recovered.ghosts, adopted.ghosts]).toEqual([[], []]);
  expect(without(recovered.outside, adopted.outside).map(typeOf).sort()).toEqual(typesWith('adopted').sort());
  expect(without(adopted.outside.map(typeOf) as string[], typesWith('unknown', 'ambiguous'))).toEqual([]);

  const finish = await cli.attempt(['apply', '--yes']);
  const warned = rows.filter(({ address }) => finish.stderr.includes(`${address}: cannot tell`));
  const finished = await compare();
  expect(finished.ghosts).toEqual([]);
  expect(
    without(
      finished.outside.map(typeOf) as string[],
      warned.map(({ resourceType }) => resourceType),
    ),
  ).toEqual([]);
  expect({ code: finish.code, errors: finish.stderr.match(/Error: .*/g) }).toEqual({ code: 0, errors: null });
  const { plannedChanges } = await cli.json(['run', (await runsOf(ledger, 'aws'))[0].id]);
  const unfinished = rows
    .filter((row) => row.unfinished?.length > 0)
    .map(({ address }) => `update ${address}`);
  const changes = plannedChanges.filter(({ action }: any) => action !== 'create' && action !== 'read');
  expect(
    without(
      changes.map(({ action, address }: any) => `${action} ${address}`),
      unfinished,
    ),
  ).toEqual([]);
  process.stderr.write(`  Duplicates: ${finished.outside.length}\n`);
}

describeEachEngine(
  `the AWS stack on moto, seed ${SEED}`,
  (engine) => {
    const kills = Array.from({ length: KILLS }, (_, index) => index + 1).filter(
      (kill) => kill % ENGINES.length !== ENGINES.indexOf(engine),
    );
    it.each(kills)(
      'is finished after kill %i with no duplicate that was not warned of',
      (kill) => killAndFinish(engine, kill - 1),
      TIMEOUT_MS,
    );

    if (engine !== ENGINES.at(-1)) return;
    it('has nine in ten of its doubts settled by the lookup, among them objects that exist and objects that do not', () => {
      const all = outcomes.flat();
      const [adopted, absent] = [countOf(all, 'adopted'), countOf(all, 'absent')];
      process.stderr.write(
        `${all.length} doubts in ${outcomes.length} kills: ${adopted} adopted, ${absent} absent.\n`,
      );
      expect(outcomes).toHaveLength(KILLS);
      expect(Math.min(adopted, absent)).toBeGreaterThanOrEqual(KILLS);
      expect((adopted + absent) / all.length).toBeGreaterThanOrEqual(0.9);
    });
  },
  ['moto_server'],
);
