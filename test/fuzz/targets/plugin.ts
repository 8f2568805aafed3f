import assert from 'node:assert/strict';
import { ExactNumber, stringifyJson } from '#core';
import {
  actionFailed,
  changeActionOf,
  decodeMsgpack,
  decodeValue,
  encodeMsgpack,
  hasMark,
  mapDiagnosticText,
  ProtoMessage,
  ProviderSchema,
  readDiagnostics,
  toStateJson,
  Typed,
  Unknown,
  type PluginValue,
  type Protocol,
  type ValueType,
} from '#terraform';
import { hex, mayRefuse, mustSucceed, nested, type Target } from '../target.js';
import { JSON_WORDS, MSGPACK_WORDS, PROTOBUF_WORDS } from '../words.js';

const { of } = ProtoMessage;

const TYPE: ValueType = [
  'object',
  {
    id: 'string',
    sizes: ['list', 'number'],
    tags: ['map', 'string'],
    pair: ['tuple', ['bool', ['set', 'string']]],
    any: 'dynamic',
  },
];
const VALUES: PluginValue[] = [
  {
    id: 'é-1',
    sizes: [0, -1, 0.5, 0.1, 2 ** 40, new ExactNumber('123456789012345678901234567890')],
    tags: { a: 'b', '': null },
    pair: [true, ['x']],
    any: new Typed(['object', { inner: 'dynamic' }], { inner: new Typed('number', 7) }),
  },
  { id: new Unknown(), sizes: [new Unknown(hex('8101c2'))], tags: null, pair: null, any: null },
];

function checkValue(value: PluginValue): void {
  const json = stringifyJson(toStateJson(value));
  JSON.parse(json);
  // Packing settles how a number is spelt; from then on nothing may change.
  const packed = encodeMsgpack(value);
  assert.deepEqual(encodeMsgpack(mustSucceed(() => decodeMsgpack(packed, TYPE))), packed);
}

const attribute = (name: string, type: unknown) => of({ 1: name, 2: JSON.stringify(type), 6: true, 7: true });

function schemaResponse(block: ProtoMessage): Buffer {
  const schema = of({ 1: 3, 2: block });
  const entry = of({ 1: 'thing', 2: schema });
  return of({ 1: schema, 2: entry, 3: entry, 6: of({ 2: true }) }).encode();
}

function nestedBlocks(depth: number, innermost: ProtoMessage): ProtoMessage {
  let block = innermost;
  for (let level = 0; level < depth; level++) block = of({ 3: of({ 1: 'rule', 2: block, 3: 2 }) });
  return block;
}

function readSchemas(protocol: Protocol, input: Buffer): void {
  const provider = new ProviderSchema(protocol, { schema: input, identities: input });
  mayRefuse(() => [provider.configuration, provider.askedOnce(), provider.find('identity', 'thing')]);
  for (const type of provider.types('resource')) hasMark(provider.find('resource', type)!, 'writeOnly');
  const subset = mustSucceed(() => new ProviderSchema(protocol, provider.subset(provider.types('data'))));
  assert.deepEqual(subset.types('data'), provider.types('data'));
}

const ATTRIBUTES = of({ 2: [attribute('id', 'string'), attribute('all', TYPE)] });
const DIAGNOSTIC = of({ 1: 1, 2: 'Failed', 3: 'Why', 4: of({ 1: [of({ 1: 'a' }), of({ 3: 2 })] }) });
const STATE = of({ 1: encodeMsgpack(VALUES[0]!) });

export const PLUGIN_TARGETS: Target[] = [
  {
    name: 'protobuf fields',
    samples: [
      of({ 1: STATE, 2: STATE, 3: DIAGNOSTIC, 4: 300 }).encode(),
      hex('0d000000001100000000000000000801'),
    ],
    extremes: [Buffer.alloc(40_000, hex('0800'))],
    words: PROTOBUF_WORDS,
    check(input) {
      const message = ProtoMessage.parse(input);
      assert(
        message
          .with(2 ** 28 + 1, undefined)
          .encode()
          .equals(input),
      );
      const edited = mustSucceed(() => ProtoMessage.parse(message.with(2, 'new').encode()));
      assert.deepEqual([edited.string(2), edited.bytes(1)], ['new', message.bytes(1)]);
      mayRefuse(() => actionFailed(input));
      mayRefuse(() => changeActionOf('ApplyResourceChange', message));
      mayRefuse(() => readDiagnostics('ApplyResourceChange', message));
      mayRefuse(() => mapDiagnosticText('ApplyResourceChange', message, (text) => `${text}.`));
    },
  },
  {
    name: 'plugin value in msgpack',
    samples: VALUES.map(encodeMsgpack),
    extremes: [Buffer.alloc(100_000, hex('91')), Buffer.alloc(90_000, hex('dcffff')), hex('ddffffffff')],
    words: MSGPACK_WORDS,
    check: (input) => checkValue(decodeMsgpack(input, TYPE)),
  },
  {
    name: 'plugin value in JSON',
    samples: VALUES.map((value) => stringifyJson(toStateJson(value))),
    extremes: [
      '{"id":"\\ud800","tags":{"\\udc00":"😀"}}',
      ...[99, 199, 5000].flatMap((depth) => [
        `{"any":${nested('{"type":"dynamic","value":', 'null', '}', depth)}}`,
        `{"any":{"type":${nested('["list",', '"number"', ']', depth)},"value":${nested('[', '1', ']', depth)}}}`,
      ]),
    ],
    words: JSON_WORDS,
    check: (input) => checkValue(decodeValue(of({ 2: input }), TYPE)),
  },
  {
    name: 'plugin schema 5',
    samples: [schemaResponse(ATTRIBUTES), schemaResponse(nestedBlocks(2, ATTRIBUTES))],
    extremes: [199, 3000].map((depth) => schemaResponse(nestedBlocks(depth, ATTRIBUTES))),
    words: PROTOBUF_WORDS,
    check: (input) => readSchemas(5, input),
  },
  {
    name: 'plugin schema 6',
    samples: [
      schemaResponse(of({ 2: of({ 1: 'nested', 10: of({ 1: attribute('any', 'dynamic'), 3: 4 }) }) })),
    ],
    words: PROTOBUF_WORDS,
    check: (input) => readSchemas(6, input),
  },
];
