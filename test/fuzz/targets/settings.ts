// What people write: rules, settings, and the values of flags.
import assert from 'node:assert/strict';
import { parseDurationMs, parseTime } from '#core';
import { parseStateName } from '#features/states';
import { EngineArguments, parseRules } from '#recorder';
import { formatCheckpoint, parseCheckpoint } from '#store';
import { parseTrustFile } from '../../../apps/server/src/oidc/trust-file.js';
import { parseExpiry } from '../../../libs/features/access/expiry.js';
import { parseEventStoreDbUrl } from '../../../libs/store/src/log/eventstoredb/url.js';
import { mayRefuse, nested, type Target } from '../target.js';
import { TEXT_WORDS, YAML_WORDS } from '../words.js';

const RULES = `state: prod/network
retry:
  - &a { match: "409|Throttl", on: [read, create], attempts: 5, backoff: 500ms, timeout: 2m }
  - { <<: *a, match: AccessDenied, type: 'aws_*' }
resources:
  - target: module.a.restapi_object.b
    write_only: [{ path: data.token, placeholder: "*****FILTERED*****" }]
    unordered: [data.zones, { path: 'rule[*].ports', key: id }]
    wait_for: { timeout: 30s, fields: { 'api_data["status"]': ready } }
`;
const TRUST = `issuers:
  - name: ci
    issuer: https://issuer.example.com
    audience: tfledger
    rules:
      - { claims: &a { repository_id: 42, ref: [a, b] }, role: writer, scope: 'prod/*' }
      - { claims: *a, role: reader, scope: '*' }
sign_in:
  issuer: https://id.example.com
  client_id: tfledger
  url: https://ledger.example.com
  session_lifetime: 8h
  verified_domains: [example.com]
  rules:
    - { claims: { groups: developers }, grants: [{ role: writer, scope: dev/* }] }
`;
const ALIAS_BOMB = Array.from(
  { length: 30 },
  (_, level) => `  - &a${level + 1} { <<: [${`*a${level}, `.repeat(9)}] }\n`,
).join('');
const YAML_EXTREMES = [
  nested('[', '', ']', 5000),
  '- '.repeat(5000),
  `retry:\n  - &a0 { match: x }\n${ALIAS_BOMB}`,
  'retry: &a [*a]\nissuers: &b [*b]',
];
const NOW = new Date('2026-03-01T00:00:00Z');

export const SETTING_TARGETS: Target[] = [
  {
    name: 'rules file',
    samples: [RULES],
    extremes: YAML_EXTREMES,
    words: YAML_WORDS,
    check: (input) => parseRules(input.toString(), 'tfledger.yaml'),
  },
  {
    name: 'OIDC file',
    samples: [TRUST],
    extremes: YAML_EXTREMES,
    words: YAML_WORDS,
    check: (input) => parseTrustFile(input.toString()),
  },
  {
    name: 'time',
    samples: ['2026-02-28T14:30:59.123+02:00', '2026-03-01', '1h30m', '2.5w'],
    extremes: ['999999999999w'],
    words: [...TEXT_WORDS, 'T', 'Z', ':', '-', '+', 'w', 'ms', '99', '999999999999w'],
    check(input) {
      mayRefuse(() => assert(parseDurationMs(input.toString()) >= 0));
      mayRefuse(() => assert(new Date(parseExpiry(input.toString(), NOW)) > NOW));
      const time = parseTime(input.toString(), NOW);
      assert.equal(new Date(time).toISOString(), time);
    },
  },
  {
    name: 'checkpoint',
    samples: [`12:${'ab'.repeat(32)}\n`],
    words: TEXT_WORDS,
    check(input) {
      const checkpoint = parseCheckpoint(input.toString());
      assert.deepEqual(parseCheckpoint(formatCheckpoint(checkpoint)), checkpoint);
    },
  },
  {
    name: 'state name',
    samples: ['prod/network', 'équipe/a.b_c-d'],
    words: [...TEXT_WORDS, '/', '..', '%2F', 'e\u0301'],
    check(input) {
      const name = parseStateName(input.toString(), 200);
      assert.equal(parseStateName(name, 200), name);
    },
  },
  {
    name: 'EventStoreDB URL',
    samples: ['esdb+discover://user:secret@a.example:2113,b.example?tls=false&namespace=n&defaultDeadline=5'],
    words: [...TEXT_WORDS, '%', '%ff', '@', '&', '=', '?', ':'],
    check: (input) => parseEventStoreDbUrl(input.toString()),
  },
  {
    name: 'engine arguments',
    samples: ['-var a=b --target=t.a -lock=false -out plan -- file'],
    words: [...TEXT_WORDS, '-', '--', '=', ' -var'],
    check: (input) => EngineArguments.parse(input.toString().split(' ')).recordable(),
  },
];
