import { CLI_PATH, describeEachEngine, Ledger, Program, waitFor } from '../support/index.js';
import { descendantsOf, isRunning } from '../support/process-tree.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { CTRL_C, inTerminal } from '../support/terminal.js';

const TWO_THINGS = restObject('a', 'n = 1') + restObject('b', 'a = restapi_object.a.id');

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

describeEachEngine(
  'a run that shares its terminal with the engine',
  (engine) => {
    it.each(['Ctrl-C', 'a signal to tfledger alone', 'a terminal that closes'])(
      'is interrupted exactly once by %s',
      async (cause) => {
        const stack = await RuledStack.start(ledger, engine, TWO_THINGS, '');
        const hold = stack.api.hold({ method: 'POST', times: 1, afterEffect: true });
        const script = 'trap : INT; "$@" 2>&1 | (trap "" INT HUP; tee printed); stty -a';
        const { command, type } = inTerminal(
          new Program(['env'], { cwd: stack.workspace.dir, env: stack.cli.env }),
          ['bash', '-c', script, 'bash', process.execPath, CLI_PATH, 'apply', '-auto-approve'],
        );
        await hold.reached;
        const processes = descendantsOf(command.pid);
        const tfledger = processes.find(({ name }) => /^(node|MainThread)/.test(name))!;
        if (cause === 'Ctrl-C') await type(/Creating/, CTRL_C);
        else if (cause === 'a terminal that closes') await command.kill();
        else process.kill(tfledger.pid, 'SIGTERM');
        await waitFor('the interrupt', () => stack.workspace.read('printed').includes('Stopping operation'));
        if (cause !== 'a terminal that closes') await type(/Still waiting/, CTRL_C);
        hold.release();

        await waitFor('every process to end', () => !processes.some(({ pid }) => isRunning(pid)));
        expect(stack.workspace.read('printed')).not.toContain('Two interrupts');
        expect([...stack.api.objects.keys()]).toEqual(['a']);
        expect((await stack.stored('a')).attributes.id).toBe('a');
        expect(await latestRun(ledger, stack.state)).toMatchObject({
          status: 'cancelled',
          needsRecovery: false,
        });
        if (cause !== 'a terminal that closes')
          expect((await command.finished).output).toContain('intr = ^C');
      },
    );
  },
  ['python3'],
);
