import { tasksOf } from './tasks.js';

const report = (event: string, action?: string) => ({
  type: 'EngineReported',
  event,
  address: 'a.b',
  action,
});
const error = (place: object) => ({
  type: 'EngineDiagnosed',
  diagnostic: { severity: 'error', summary: 'No', ...place },
});
const tasks = (records: object[], tapped = true) =>
  tasksOf([{ type: 'ApplyStarted' }, ...records] as any, undefined, tapped).map(
    ({ kind, outcome, first, last }) => `${kind} ${outcome} ${first}-${last}`,
  );

describe('the tasks of a run', () => {
  it('end a provisioner when the engine goes on, without claiming that it succeeded', () => {
    const records = [
      report('provision_start'),
      report('provision_start'),
      report('apply_complete', 'create'),
    ];
    expect(tasks(records)).toEqual(['provisioner ended 1-2', 'provisioner ended 2-3']);
  });

  it('end a destroy-time provisioner when the delete is sent', () => {
    const sent = { type: 'CallStarted', call: 1, operation: 'delete', address: 'a.b' };
    expect(tasks([report('provision_start'), sent])).toEqual(['provisioner ended 1-2']);
  });

  it('include the changes that the tap did not see, and no second task for their errors', () => {
    const records = [
      report('apply_start', 'update'),
      report('apply_errored', 'update'),
      error({ address: 'a.b' }),
    ];
    expect(tasks(records, false)).toEqual(['change failed 1-2']);
  });

  it.each([
    ['resource "a" "b"', 'a.b in m/main.tf'],
    ['data "a" "b"', 'data.a.b in m/main.tf'],
    ['resource.a.b.lifecycle.precondition[0]', 'a.b in m/main.tf'],
  ])('name an error in %s by its file', (block, subject) => {
    const records = [{ type: 'ApplyStarted' }, error({ location: { file: 'm/main.tf', line: 1, block } })];
    expect(tasksOf(records as any, undefined, true)).toMatchObject([{ subject }]);
  });

  it('include an error in a resource’s block, and none elsewhere', () => {
    const inBlock = (block: string) => error({ location: { file: 'main.tf', line: 1, block } });
    expect(tasks([inBlock('resource "a" "b"'), inBlock('output "c"'), error({})])).toEqual([
      'evaluation failed 1-1',
    ]);
  });
});
