import { ignoredChanges } from './ignored-changes.js';

const pathsIn = (name: string, source: string) =>
  ignoredChanges(new Map([['a.b', new Map([[name, source]])]]));
const native = (value: string) =>
  pathsIn('main.tf', `resource "x" "y" {\n  lifecycle {\n    ignore_changes = ${value}\n  }\n}\n`);
const json = (ignore_changes: unknown) =>
  pathsIn('main.tf.json', JSON.stringify({ resource: { x: { y: { lifecycle: { ignore_changes } } } } }));

it('reads ignore_changes in both syntaxes', () => {
  const listed = [
    { address: 'module.a.module.b.x.y', paths: [['size'], ['tags', 'a/b'], ['rule', 0, 'port']] },
  ];
  expect(native('[\n size, # why\n tags["a/b"],\n rule[0].port,\n]')).toEqual(listed);
  expect(json(['size', 'tags["a/b"]', 'rule[0].port'])).toEqual(listed);
  expect([native('all'), json('all')].map(([one]) => one?.paths)).toEqual([[[]], [[]]]);
  expect(native('[]')).toEqual([]);
});
