import { describeEachEngine, Ledger } from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { CLI_PATH } from '../support/ledger.js';
import { Program } from '../support/process.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { CTRL_BACKSLASH, CTRL_C, CTRL_D, inTerminal } from '../support/terminal.js';

const APPROVAL = /approve\.\s+Enter a value: $/;
const TWO_THINGS = restObject('a', 'n = 1') + restObject('b', 'a = restapi_object.a.id');

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

function atTerminal({ cli, workspace }: RuledStack, ...args: string[]) {
  return inTerminal(new Program(['env'], { cwd: workspace.dir, env: cli.env }), [
    process.execPath,
    CLI_PATH,
    ...args,
  ]);
}

describeEachEngine(
  'at a terminal',
  (engine) => {
    const start = (resources: string) => RuledStack.start(ledger, engine, resources, '');

    it("answers the engine's question for a variable, and then the approval", async () => {
      const stack = await start(`variable "zone" {}\n${restObject('a', 'zone = var.zone')}`);
      const { command, type } = atTerminal(stack, 'apply');
      await type(/var\.zone[^]*Enter a value/, 'west\n');
      await type(APPROVAL, 'yes\n');
      expect(await command.finished).toMatchObject({ code: 0 });
      expect(stack.api.objects.get('a')).toMatchObject({ zone: 'west' });
      expect((await latestRun(ledger, stack.state)).approval.how).toBe('prompt');
    });

    it('shows and records nothing of an ephemeral variable that is typed', async () => {
      const stack = await start(`variable "token" { ephemeral = true }
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "echo \${var.token} >token.txt; exit 1" }
        }`);
      const { command, type } = atTerminal(stack, 'apply', '-auto-approve');
      await type(/Enter a value/, 'an unseen one\n');
      const { output } = await command.finished;
      expect(output.slice(0, output.indexOf('Creating'))).toMatch(/^(?![^]*unseen)[^]*Plan: 1 to add/);
      expect(stack.workspace.read('token.txt')).toBe('an unseen one\n');
      const { id } = await latestRun(ledger, stack.state);
      const recording = String(await ledger.download(`/api/v1/runs/${id}/recording`));
      expect(recording).toMatch(/^(?![^]*unseen)[^]*provisioner error/);
    });

    it('changes nothing and holds no lock after a no, Ctrl-C or Ctrl-D at a question', async () => {
      const stack = await start(`variable "zone" {}\n${TWO_THINGS}`);
      for (const [prompt, keys, ...flags] of [
        [APPROVAL, 'y\n', '-var=zone=a'],
        [APPROVAL, CTRL_C, '-var=zone=a'],
        [APPROVAL, CTRL_D, '-var=zone=a'],
        [/var\.zone[^]*Enter a value/, CTRL_C],
      ] as const) {
        const { command, type } = atTerminal(stack, 'apply', ...flags);
        await type(prompt, keys);
        expect(await command.finished).toMatchObject({ code: 1 });
        expect(await latestRun(ledger, stack.state)).toMatchObject({ status: 'cancelled', holdsLock: false });
      }
      expect(stack.api.requests).toEqual([]);
    });

    it('finishes and saves the change in flight, however often Ctrl-C is pressed', async () => {
      const stack = await start(TWO_THINGS);
      const hold = stack.api.hold({ method: 'POST', times: 1, afterEffect: true });
      const { command, type } = atTerminal(stack, 'apply');
      await type(APPROVAL, 'yes\n');
      await hold.reached;
      await type(/Creating/, CTRL_C);
      await type(/Stopping|Interrupt/, CTRL_C);
      await command.waitForOutput(/Still waiting/);
      hold.release();
      expect(await command.finished).toMatchObject({ code: 1 });
      expect([...stack.api.objects.keys()]).toEqual(['a']);
      expect((await stack.stored('a')).attributes.id).toBe('a');
      expect(await latestRun(ledger, stack.state)).toMatchObject({
        status: 'cancelled',
        needsRecovery: false,
      });
    });

    it('abandons it on Ctrl-\\, and is recovered at the prompt', async () => {
      const stack = await start(TWO_THINGS);
      const hold = stack.api.hold({ method: 'POST', skip: 1 });
      const apply = atTerminal(stack, 'apply', '-auto-approve');
      await hold.reached;
      await apply.type(/Creating/, CTRL_BACKSLASH);
      expect((await apply.command.finished).code).not.toBe(0);

      const recover = atTerminal(stack, 'recover', '--force');
      await recover.type(/\? create restapi_object\.b[^]*\[y\/N\]/, 'y\r');
      expect(await recover.command.finished).toMatchObject({ code: 0 });
      expect((await stack.stored('a')).attributes.id).toBe('a');
    });

    it.each(['recover', 'resume'])('refuses to %s when a plain apply came before the yes', async (verb) => {
      const stack = await start(TWO_THINGS);
      const hold = stack.api.hold({ method: 'POST', skip: 1, times: 1 });
      const apply = stack.cli.spawn(['apply', '-auto-approve']);
      await hold.reached;
      killEverything(apply);
      const { id } = await latestRun(ledger, stack.state);
      await stack.cli.run(['unlock', '--force', '--yes', '--reason', 'stuck']);

      const stale = atTerminal(stack, verb, id, '--force');
      await stale.command.waitForOutput(/\[y\/N\]/);
      stack.workspace.write({ 'main.tf': restObject('a', 'n = 2').replace('id = "a"', 'id = "theirs"') });
      await stack.workspace.apply();
      await stale.type(/\[y\/N\]/, 'y\r');
      expect(await stale.command.finished).toMatchObject({
        code: 1,
        output: expect.stringContaining('since the preview'),
      });

      const { stdout } = await stack.cli.run(['recover', '--force', '--yes']);
      expect(stdout).toMatch(/Conflicts: .*\n {2}! restapi_object\.a: id = "a"/);
    });
  },
  ['python3'],
);
