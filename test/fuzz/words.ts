import { hex } from './target.js';

export const TEXT_WORDS = [
  ...['\0', '\n', '\r\n', '\t', ' ', '\u00a0', '\ufeff', '\u2028', 'é', '😀', '“', '\\', '"', "'"],
  ...['__proto__', 'constructor', '-1', '0', '007', '4294967296', '9007199254740993', '9'.repeat(400)],
  ...['ff', 'c0', 'eda080', 'fffe', 'feff'].map(hex),
];

export const JSON_WORDS = [
  ...TEXT_WORDS,
  ...['{', '}', '[', ']', ',', ':', '{}', '[]', '""', 'null', 'true', '-0', '1.0', '1e999', '1E-2', '.'],
  ...['\\"', '\\\\', '\\u0000', '\\ud800', '\\u00', '"__proto__":1.50,', '{"a":'],
];

export const TRAVERSAL_WORDS = [
  ...TEXT_WORDS,
  ...['.', '[', ']', '["', '"]', '[0]', '[*]', '["a"]', '.0', '-', '${', '$${', '%%{', '$', '\\n', '\\"'],
  ...['\\u0041', '\\ud800', '\\U0010ffff', '\\U00110000', 'module.', 'module.m[0].', 'data.', 'ephemeral.'],
  ...['.tainted', '.deposed', '.primary', 'provider["a/b/c"]', 'provider.'],
];

export const YAML_WORDS = [
  ...TEXT_WORDS,
  ...['- ', ': ', '? ', '[', ']', '{', '}', ',', '#', '&a ', '*a', '<<: *a\n', '<<: ', '!!binary ', '!!set '],
  ...['! ', '|\n', '>-\n', '---\n', '...\n', '%YAML 1.1\n', '~', 'null', '[a]', '{a}', '  ', '(', '{1000}'],
];

/** Mostly heads that declare far more than follows. */
export const MSGPACK_WORDS = [
  ...['c0', 'c1', 'c3', '90', '91', '80', '81', 'a0', 'c400', 'd40000', 'c7000c', 'd6ff00000000', 'ff'],
  ...[
    'dcffff',
    'dd01ffffff',
    'ddffffffff',
    'deffff',
    'dfffffffff',
    'dbffffffff',
    'c6ffffffff',
    'c9ffffffff00',
  ],
  ...['cb7ff8000000000000', 'cb7ff0000000000000', 'cb8000000000000000', 'cb0000000000000001'],
  ...['cfffffffffffffffff', 'd38000000000000000', 'a95f5f70726f746f5f5f', '81a66c656e677468ce7fffffff'],
].map(hex);

export const PROTOBUF_WORDS = [
  ...['00', '80', '0a00', '1200', '0b', '0c', '0e', '09', '0d', '0affffffff0f', '12ffffffffffffffffff01'],
  ...['08ffffffffffffffffff01', 'ffffffffffffffffffff7f', 'f8ffffff0f00'],
].map(hex);
