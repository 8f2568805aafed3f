// Runs that find nothing add almost nothing to the log, and lose nothing by it.
import { unzipSync } from 'fflate';
import { parseJson } from '#core';
import { PlanFile } from '#terraform';
import { settle } from '../../bench/support/backend.js';
import { ALLOWANCE_BYTES, ROUTINE_COMMANDS, RoutineEstate } from '../../bench/support/routine-estate.js';
import { overhear, sendAgain, type Sent } from '../../bench/support/sent-run.js';
import { describeEachEngine, Ledger } from '../support/index.js';

/** Takes a plan or a batch past the size up to which it is shared. */
const PADDING = Buffer.alloc(16 * 1024 * 1024, ' ');

describeEachEngine('a run that finds nothing among 300 resources', (engine) => {
  let estate: RoutineEstate;
  let ledger: Ledger;
  beforeAll(async () => {
    ledger = await Ledger.start();
    estate = await RoutineEstate.create(ledger, engine);
    await estate.cost('check');
    await estate.cost('plan');
  });

  // Each test starts on a server that has nothing in memory.
  beforeEach(() => ledger.restart());

  async function everyItem(path: string): Promise<unknown[]> {
    const items = [];
    let cursor = '';
    do {
      const page = await ledger.api(`${path}?limit=1000${cursor}`);
      items.push(...page.items);
      cursor = page.nextCursor ? `&cursor=${page.nextCursor}` : '';
    } while (cursor);
    return items;
  }

  async function answersOf(run: string): Promise<unknown> {
    await settle(ledger, estate.state);
    const ownFacts = /^(id|\w+At|durationMs)$/;
    const detail = JSON.stringify(await ledger.api(`/runs/${run}`), (key, value) =>
      ownFacts.test(key) ? undefined : value,
    );
    const lists = ['calls', 'changes', 'outputs'].map((list) => everyItem(`/runs/${run}/${list}`));
    return [JSON.parse(detail), ...(await Promise.all(lists))];
  }

  it('stays within the allowance when checks and plans alternate', async () => {
    expect(await estate.cost('check')).toBeLessThan(ALLOWANCE_BYTES);
    expect(await estate.cost('plan')).toBeLessThan(ALLOWANCE_BYTES);
  });

  it('stays within it when the refresh takes 20 seconds', async () => {
    estate.api.delay({}, 1000);
    expect(await estate.cost('plan').finally(() => estate.api.heal())).toBeLessThan(ALLOWANCE_BYTES);
  });

  it.each(['check', 'plan'] as const)(
    'gives back what a %s sent, and answers as if stored whole',
    async (kind) => {
      const sent = await overhear(ledger, estate.workspace, estate.state, ROUTINE_COMMANDS[kind]);
      const bodies = (wanted: string) => sent.filter(({ step }) => step === wanted).map(({ body }) => body);
      const [{ id }] = (await ledger.api(`/states/${estate.state}/runs`)).items;
      await ledger.restart();
      const stored = (path: string) => ledger.download(`/api/v1/runs/${id}/${path}`);

      expect((await stored('artifacts/plan-json')).equals(bodies('artifacts/plan-json')[0]!)).toBe(true);
      const file = await stored('artifacts/plan-file');
      expect(file.equals(PlanFile.open(bodies('artifacts/plan-file')[0]!).withoutBackend())).toBe(true);
      expect(Object.keys(unzipSync(file))).toContain('tfplan');
      const records = bodies('records').flatMap((body) => (parseJson(String(body)) as any).records);
      expect(records.length).toBeGreaterThan(1000);
      expect(parseJson(String(await stored('recording')))).toEqual({ records });

      const padded = ({ step, body }: Sent) =>
        step.endsWith('plan-file') ? body : Buffer.concat([body, PADDING]);
      expect(await answersOf(id)).toEqual(
        await answersOf(await sendAgain(ledger, estate.state, sent, padded)),
      );
    },
  );

  it('stays within it just after an apply that changed a few objects', async () => {
    await estate.resize(3);
    expect(await estate.cost('check')).toBeLessThan(ALLOWANCE_BYTES);
    await estate.cost('plan');
    expect(await estate.cost('plan')).toBeLessThan(ALLOWANCE_BYTES);
    await ledger.cli.run(['verify']);
  });
});
