import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program, PROJECT_ROOT } from '../support/index.js';

it('docs/commands.md is up to date; if not, run: npm run docs:commands', async () => {
  const { stdout } = await new Program([process.execPath]).run(['scripts/command-reference.js'], {
    cwd: PROJECT_ROOT,
  });
  expect(readFileSync(join(PROJECT_ROOT, 'docs/commands.md'), 'utf8')).toBe(stdout);
});
