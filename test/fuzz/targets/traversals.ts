import assert from 'node:assert/strict';
import {
  enclosingTargets,
  matchesProvider,
  parseAddress,
  parseFieldPath,
  parseModulePath,
  parsePathPattern,
  parseTarget,
  printAddress,
  printFieldPath,
  printModulePath,
  selects,
  shortProviderName,
} from '#terraform';
import { mustSucceed, type Target } from '../target.js';
import { TRAVERSAL_WORDS as words } from '../words.js';

const ADDRESSES = ['aws_instance.web[0]', 'module.a["k\\n$${x}"].module.b[2].data.t.n["é \\u0007"]'];
const PATHS = ['ingress[0].cidr_blocks', 'tags["a/b"]', '["0"].a[ 1 ]["\\U0001f600%%{"]'];

function roundTrip<Value>(parse: (text: string) => Value, print: (value: Value) => string): Target['check'] {
  return (input) => {
    const value = parse(input.toString());
    assert.deepEqual(
      mustSucceed(() => parse(print(value))),
      value,
    );
  };
}

export const TRAVERSAL_TARGETS: Target[] = [
  {
    name: 'address',
    samples: ADDRESSES,
    extremes: [`${'module.a.'.repeat(20_000)}t.n`, `t.n[${' '.repeat(100_000)}`],
    words,
    check(input, sample) {
      roundTrip(parseAddress, printAddress)(input, sample);
      const address = parseAddress(input.toString());
      for (const target of mustSucceed(() => enclosingTargets(printAddress(address)).map(parseTarget)))
        assert(selects(target, { address, tainted: false }));
    },
  },
  {
    name: 'module path',
    samples: ['module.a["k"].module.b[0]'],
    words,
    check: roundTrip(parseModulePath, printModulePath),
  },
  {
    name: 'target',
    samples: [...ADDRESSES, 'module.a[*].t.n[*]', 'module.a.tainted', 't.n.deposed[1]'],
    words,
    check: (input) =>
      selects(parseTarget(input.toString()), { address: parseAddress(ADDRESSES[1]!), tainted: true }),
  },
  { name: 'field path', samples: PATHS, words, check: roundTrip(parseFieldPath, printFieldPath) },
  {
    name: 'path pattern',
    samples: [...PATHS, 'rule[*].ports[*]'],
    words,
    check: roundTrip(parsePathPattern, printFieldPath),
  },
  {
    name: 'provider address',
    samples: ['module.a.provider["registry.terraform.io/hashicorp/aws"].eu["x"]', 'provider.aws.eu'],
    words,
    check: (input) => matchesProvider(shortProviderName(input.toString()), input.toString()),
  },
];
