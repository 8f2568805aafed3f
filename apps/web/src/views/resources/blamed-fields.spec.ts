import { blamedFields } from './blamed-fields.js';

const change = (version: number, path: string, address = 't.a'): any => ({ version, path, address });
const blamed = (version: number, attributes: object, blame: any[]) =>
  Object.fromEntries(
    blamedFields({ address: 't.a', version, attributes } as any, blame).map((field) => [
      field.path,
      field.change?.version,
    ]),
  );

describe('blame beside attributes', () => {
  const attributes = { tags: { env: 'x', 'a/b': 'y' }, tags_all: {}, ports: [1, 2], policy: '{"Effect":1}' };
  const blame = [
    ...Object.keys(attributes).map((path) => change(1, path)),
    change(2, 'tags["a/b"]'),
    change(3, 'ports[0]'),
    change(4, 'policy.Effect'),
    { ...change(5, ''), property: 'tainted' },
  ];

  it('gives each field the last change at, above or below it', () => {
    expect(blamed(5, attributes, blame)).toEqual({
      'tags.env': 1,
      'tags["a/b"]': 2,
      tags_all: 1,
      ports: 3,
      policy: 4,
    });
  });

  it('ignores what came after the version shown', () => {
    expect(blamed(2, attributes, blame)).toMatchObject({ ports: 1, policy: 1 });
  });

  it('keeps a map whole when a key would need escapes', () => {
    expect(blamed(2, { tags: { '${x}': 1 } }, [change(1, 'tags'), change(2, 'tags["$${x}"]')])).toEqual({
      tags: 2,
    });
  });

  it('blames nobody when the history is of an object that moved here later', () => {
    expect(blamed(1, { id: 'x' }, [change(1, 'id', 't.b'), change(2, '')])).toEqual({ id: undefined });
  });
});
