// What the engine writes or reads: plans, configuration and its own output.
import assert from 'node:assert/strict';
import { encode } from '@msgpack/msgpack';
import { zipSync } from 'fflate';
import {
  Configuration,
  ephemeralVariables,
  meetsConstraint,
  parseLockFile,
  PlanFile,
  ProtoMessage,
  providerRequirements,
  readPlan,
  withoutBackendSettings,
  withoutProvisioners,
} from '#terraform';
import { printedCollection } from '../../../libs/features/drift/domain/printed-collection.js';
import { readMessage, reportOf } from '../../../libs/recorder/src/runner/engine/messages.js';
import { PrintedDiagnostics } from '../../../libs/recorder/src/runner/engine/printed-diagnostics.js';
import { readProgressLine } from '../../../libs/recorder/src/runner/engine/progress-lines.js';
import { hex, mayRefuse, nested, type Target } from '../target.js';
import { JSON_WORDS, MSGPACK_WORDS, PROTOBUF_WORDS, TEXT_WORDS } from '../words.js';

const { of } = ProtoMessage;

const HCL = `terraform {
  backend "http" { password = "p" }
  required_providers { aws = { source = "hashicorp/aws", version = "~> 5.1" } }
}
variable "v" { ephemeral = true } # a comment
locals { l = [for x in var.v : "\${x}-%{if true}y%{endif}"] } /* another */
module "m" {
  source = "./m"
  in     = t.a["k"].id
}
resource "t" "a" {
  text       = <<-END
    \${local.l} $\${not}
  END
  depends_on = [module.m]
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = "true" }
}
`;
const HCL_WORDS = [...TEXT_WORDS, ...['{', '}', '(', '[', '=', '.', 'a.', '"${', '<<E\n', '/*', 'a {\n']];
const HCL_JSON = JSON.stringify({
  terraform: { backend: { http: { password: 'p' } }, required_providers: { aws: { version: '5' } } },
  variable: { v: { ephemeral: true } },
  resource: { t: { a: { text: '${var.v}', depends_on: ['t.b'], provisioner: [{ 'local-exec': {} }] } } },
});

function readConfiguration(name: string): Target['check'] {
  return (input) => {
    const source = input.toString();
    for (const read of [withoutBackendSettings, withoutProvisioners, ephemeralVariables])
      mayRefuse(() => read(name, source));
    for (const { constraint } of providerRequirements(name, source)) meetsConstraint('5.2.0', constraint);
    new Configuration(new Map([['', new Map([[name, source]])]])).dependenciesOf('t.a');
  };
}

const CHANGE = {
  address: 't.a',
  previous_address: 't.b',
  change: {
    actions: ['create', 'delete'],
    before: { a: [1] },
    after: { a: [2] },
    after_unknown: { id: true },
    after_sensitive: { a: [true] },
    replace_paths: [['a', 0]],
    importing: { id: 'i' },
  },
};
const MODULE = { resources: [{ address: 't.a', values: { a: 1 }, sensitive_values: { a: true } }] };
const PLAN_JSON = JSON.stringify({
  format_version: '1.2',
  variables: { v: { value: 's' } },
  resource_changes: [CHANGE],
  resource_drift: [CHANGE],
  output_changes: { o: CHANGE.change },
  prior_state: { values: { root_module: { ...MODULE, child_modules: [MODULE] } } },
  configuration: {
    provider_config: { t: { full_name: 'a/b/t' } },
    root_module: { variables: { v: { sensitive: true } }, module_calls: { m: { module: MODULE } } },
  },
});

const packed = (value: unknown) => of({ 1: encode(value) });
const SENSITIVE = of({ 1: [of({ 1: 'tags' }), of({ 2: packed('key') })] });
const TFPLAN = of({
  3: of({ 8: 'provider["a/b/t"]', 9: of({ 1: 7, 2: packed({ id: 'a' }), 4: SENSITIVE }), 13: 't.a' }),
  5: 't.a',
  13: of({ 1: 'http', 2: packed({ address: 'http://localhost', password: 'p' }) }),
  17: 1,
}).encode();

function planFile(tfplan: Buffer, level: 0 | 6 = 0): Uint8Array {
  const files = {
    tfplan,
    tfstate: Buffer.from('{"version":4,"resources":[{"type":"t"}]}'),
    'tfconfig/m-/main.tf': Buffer.from('terraform {\n  backend "http" { password = "p" }\n}\n'),
    'tfconfig/m-a/main.tf.json': Buffer.from('{"terraform":{"backend":{"http":{"password":"p"}}}}'),
  };
  return zipSync(files, { level, mtime: new Date(2020, 0, 1) });
}

function readPlanFile(bytes: Uint8Array): void {
  const plan = PlanFile.open(bytes);
  for (const part of ['changes', 'scope', 'backend', 'modules', 'possibleTypes'] as const)
    mayRefuse(() => plan[part]);
  const { config } = PlanFile.open(plan.withoutBackend()).backend;
  assert(Object.values(config).every((setting) => setting === null));
}

const PRINTED = `╷
│ \u001b[31mError: \u001b[0mIt failed
│
│   with t.a["k"],
│   on main.tf line 1, in resource "t" "a":
│    1: resource "t" "a" {
│
│ Because of
│ this.
╵
`;

export const ENGINE_TARGETS: Target[] = [
  {
    name: 'plan JSON',
    samples: [PLAN_JSON],
    extremes: [900, 20_000].map((depth) => PLAN_JSON.replace('[true]', nested('[', 'true', ']', depth))),
    words: JSON_WORDS,
    check: (input) => readPlan(input.toString()),
  },
  {
    name: 'plan file',
    samples: [planFile(TFPLAN), planFile(TFPLAN, 6)],
    words: ['ffffffff', 'ffffff4f', 'ffff', '00000000', '504b0506', '504b0607', '0800'].map(hex),
    check: readPlanFile,
  },
  {
    name: 'plan in its file',
    samples: [TFPLAN],
    extremes: [of({ 13: of({ 2: of({ 1: Buffer.alloc(90_000, hex('dcffff')) }) }) }).encode()],
    words: [...PROTOBUF_WORDS, ...MSGPACK_WORDS],
    check: (input) => readPlanFile(planFile(input)),
  },
  {
    name: 'configuration',
    samples: [HCL],
    extremes: [
      nested('a {\n', '', '}\n', 20_000),
      `resource "t" "a" {\n${nested('b {\n', '', '}\n', 20_000)}}`,
    ],
    words: HCL_WORDS,
    check: readConfiguration('main.tf'),
  },
  {
    name: 'configuration in JSON',
    samples: [HCL_JSON],
    words: JSON_WORDS,
    check: readConfiguration('main.tf.json'),
  },
  {
    name: 'dependency lock file',
    samples: [
      '# Made by init\nprovider "a/b/c" {\n  version = "1.0.0"\n  hashes = [\n    "h1:x=",\n  ]\n}\n',
    ],
    extremes: ['\n'.repeat(1_000_000)],
    words: HCL_WORDS,
    check: (input) => parseLockFile(input.toString()),
  },
  {
    name: 'engine message',
    samples: [
      '{"type":"apply_complete","hook":{"resource":{"addr":"t.a"},"action":"create"}}',
      '{"type":"outputs","outputs":{"o":{"sensitive":false,"value":1.0}}}',
    ],
    words: JSON_WORDS,
    check(input) {
      const message = readMessage(input.toString());
      return message && reportOf(message);
    },
  },
  {
    name: 'printed diagnostics',
    samples: [PRINTED],
    words: [...TEXT_WORDS, '│', 'Error: ', '  with ', ' line 1', '\u001b[', ';'],
    check(input) {
      const printed = new PrintedDiagnostics();
      input.toString().split('\n').forEach(printed.addLine);
      return printed.diagnostics;
    },
  },
  {
    name: 'progress line',
    samples: ['module.m["k"].t.a (deposed object 0a1b2c3d): Destroying... [id=1]', 't.a (local-exec): text'],
    words: [...TEXT_WORDS, ': ', '"', '\\', ' [id=', ']', ' complete after ', '...'],
    check: (input) => readProgressLine(input.toString()),
  },
  {
    name: 'printed collection',
    samples: ['[a b map[k:v l:[1 2]]]'],
    words: [...TEXT_WORDS, '[', ']', 'map[', ':'],
    check: (input) => printedCollection(input.toString()),
  },
];
