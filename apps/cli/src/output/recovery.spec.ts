import type { RecoveryReport } from '#contract';
import { showRecovery } from './recovery.js';

it('keeps the report of a large recovery short, with what the next apply destroys in sight', () => {
  const report: RecoveryReport = {
    ...{
      run: 'r',
      state: 'prod',
      status: 'interrupted',
      revision: 1,
      unlocks: true,
      conflicts: [],
      notes: [],
    },
    changes: Array.from({ length: 500 }, (_, n) => ({
      address: `a.b[${n}]`,
      change: 'added',
      tainted: n === 499,
    })),
    inDoubt: [
      {
        ...{ cause: 'unanswered', operation: 'create', address: 'a.c', advice: '' },
        ...{
          sent: { name: 'web', tags: null },
          identifying: { name: 'web' },
          importCommand: 'tofu import a.c ID',
        },
      },
    ],
  };
  const lines = showRecovery(report);
  expect(lines.slice(2, 4)).toEqual(['Results that the state lacks: 500 added.', '  + a.b[499] (tainted)']);
  expect(lines.slice(13)).toEqual([
    '  … and 490 more; --json lists them all.',
    '',
    expect.stringContaining('doubts adopt'),
    '  ? create a.c: name = "web"',
    '      By hand: tofu import a.c ID',
    '',
  ]);
});

it('shows the report of an older server, which has no import commands or identifying values', () => {
  const report: any = {
    ...{ run: 'r', state: 'prod', status: 'interrupted', changes: [], notes: [] },
    inDoubt: [
      { cause: 'unanswered', operation: 'create', address: 'a.c', advice: 'Run: tofu import a.c ID' },
    ],
    conflicts: [{ address: 'a.d', cause: 'both-changed', unmerged: [{ id: 'd-1' }], advice: 'Look.' }],
  };
  const shown = showRecovery(report).join('\n');
  expect(shown).toMatch(/tofu import a\.c ID\n {2}\? create a\.c\n[^]*! a\.d[^]*d-1/);
  expect(shown).not.toMatch(/undefined|adopt/);
});
