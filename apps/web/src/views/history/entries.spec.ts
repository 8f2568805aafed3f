import { timelineOf } from './entries.js';

it('puts versions under their runs, and runs that wrote nothing between them by time', () => {
  const versions: any[] = ['2', '3', '5'].map((time, index) => ({ version: index + 1, time }));
  const runs: any[] = [
    { id: 'last plan', startedAt: '7', versions: [] },
    { id: 'late plan', startedAt: '6', versions: [] },
    { id: 'plan', startedAt: '4', versions: [] },
    { id: 'apply', startedAt: '1', versions: [1, 2] },
    { id: 'first plan', startedAt: '0', versions: [] },
  ];
  const names = timelineOf(versions, runs).map((entry) =>
    entry.version ? entry.version.version : entry.run.id,
  );
  expect(names).toEqual(['last plan', 'late plan', 3, 'plan', 'apply', 2, 1, 'first plan']);
});
