// Types the tutorial's commands into one bash, and holds what they print to what the page shows.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithTools, pathWithCli, Program, PROJECT_ROOT, Workspace } from '../support/index.js';

const END_OF_STEP = '<end of step>\n';

/** An `sh` block is one step that prints nothing. In a `console` block each `$` line is one, with its output below. */
function stepsOf(page: string): { command: string; shown: string }[] {
  return [...page.matchAll(/^```(sh|console)\n([^]*?)^```/gm)].flatMap(([, kind, block]) => {
    if (kind === 'sh') return { command: block!, shown: '' };
    return [...block!.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => ({
      command: command!,
      shown: shown!,
    }));
  });
}

/** Takes out what differs from run to run: times, ids and the width of columns. */
const normalised = (text: string): string =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, 'TIME')
    .replace(/\b[0-9a-f]{8}(-[0-9a-f-]{27})?\b/g, 'ID')
    .replace(/ +/g, ' ')
    .trim();

function patternOf(shown: string): RegExp {
  const literal = normalised(shown).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^…\n/gm, '(?:.*\n)*').replaceAll('…', '.*')}$`);
}

describeWithTools(['terraform', 'bash'], 'docs/tutorial.md', () => {
  it('works as it is written', async () => {
    const steps = stepsOf(readFileSync(join(PROJECT_ROOT, 'docs/tutorial.md'), 'utf8'));
    const script = steps.map(({ command }) => `${command}\nprintf '${END_OF_STEP}'\n`).join('');
    const { dir, env, enginePath } = new Workspace('terraform');
    const bash = new Program(['bash', '-c'], {
      cwd: dir,
      env: { ...env, PATH: pathWithCli(), TFLEDGER_ENGINE: enginePath },
    });
    // A command that fails prints a line that the page does not show.
    const { stdout } = await bash.run([`exec 2>&1; trap 'echo "failed with $?"' ERR\n${script}`]);

    const printed = stdout.split(END_OF_STEP);
    expect(steps.length).toBeGreaterThan(10);
    for (const [index, { command, shown }] of steps.entries()) {
      const output = command.includes('$?')
        ? printed[index]!.replace(/^failed with.*\n/m, '')
        : printed[index]!;
      expect({ command, output: normalised(output) }).toEqual({
        command,
        output: expect.stringMatching(patternOf(shown)),
      });
    }
  });
});
