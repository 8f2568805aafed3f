import { Remainder } from '#recording';
import { readPlan } from '#terraform';
import { unapprovedChanges } from './unapproved.js';

const planOf = (actions: string[], before: object | null, after: object) =>
  readPlan(
    JSON.stringify({
      format_version: '1.2',
      resource_changes: [
        {
          address: 'db.a',
          mode: 'managed',
          type: 'db',
          name: 'a',
          provider_name: 'example.com/acme/db',
          change: { actions, before, after },
        },
      ],
    }),
  );

const applyOf = (plan: object, status: string, records: object[] = []): any => ({
  run: { status, versions: [] },
  plan,
  records,
  tapped: true,
});

describe('resuming an update', () => {
  const update = (before: object, after: object) => planOf(['update'], before, after);
  const apply = applyOf(update({ size: 1, port: 80 }, { size: 2, port: 80 }), 'failed');
  const unapproved = (before: object, after: object) =>
    unapprovedChanges(
      new Remainder(apply),
      apply,
      { plan: update(before, after), file: undefined },
      () => undefined,
    );

  it('accepts it as approved, or beside a change that it leaves alone', () => {
    expect(unapproved({ size: 1, port: 80 }, { size: 2, port: 80 })).toEqual([]);
    expect(unapproved({ size: 1, port: 22 }, { size: 2, port: 22 })).toEqual([]);
  });

  it('refuses to undo a change made by hand to another attribute', () => {
    expect(unapproved({ size: 1, port: 22 }, { size: 2, port: 80 })).toMatchObject([
      { address: 'db.a', cause: 'values', attributes: [], reverted: ['port'] },
    ]);
  });
});
