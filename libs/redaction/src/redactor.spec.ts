import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { ExactNumber, stringifyJson, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';
import { diffThrough } from './redacted-diff.js';
import { allowanceOf, hiddenParts } from './explain.js';
import { cloudIdFacts, factsOf, isHunted } from './finding/facts.js';
import type { Subject } from './finding/subject.js';
import { SecretSet } from './matching/secret-set.js';
import { HidingRedactor, type Redactor } from './redactor.js';

const HIDDEN = '(sensitive)';
const SECRET = 'p@ss<w"rd>/42';

const subject = (value: JsonValue, marks: FieldPath[] = [], type = 'thing'): Subject => ({
  type,
  value,
  marks,
});
const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

function redactorKnowing(...subjects: Subject[]): Redactor {
  const facts = subjects.flatMap((one) => [...factsOf(one), ...cloudIdFacts(one)]);
  const known = new Set(facts.map(({ kind, text }) => `${kind} ${text}`));
  const secrets = new SecretSet();
  for (const fact of facts) if (isHunted((kind) => known.has(`${kind} ${fact.text}`))) secrets.apply(fact);
  return new HidingRedactor([{ state: 'app', secrets, allowed: new Set() }]);
}

const shown = (one: Subject) => redactorKnowing(one).value(one);

describe('redaction', () => {
  const redactor = redactorKnowing(subject({ a: SECRET }, [['a']]));

  it('hides a secret whose lines the engine has broken anew', () => {
    const knowing = redactorKnowing(subject({ a: 'open the\n  pod bay doors' }, [['a']]));
    expect(knowing.text('Ran  "open\nthe pod  bay\ndoors",\n\nand failed')).toBe(
      `Ran  "${HIDDEN}",\n\nand failed`,
    );
  });

  it.each([
    ['whole', SECRET, HIDDEN],
    ['with a newline', `${SECRET}\n`, HIDDEN],
    ['in a longer string', `user:${SECRET}@db`, `user:${HIDDEN}@db`],
    ['URL-encoded', `https://u:${encodeURIComponent(SECRET)}@db`, `https://u:${HIDDEN}@db`],
    ['in JSON', JSON.stringify({ k: SECRET, n: 1 }), `{"k":"${HIDDEN}","n":1}`],
    ['in JSON in a message', `got ${JSON.stringify({ k: SECRET })}`, `got {"k":"${HIDDEN}"}`],
    ['in base64', base64(SECRET), HIDDEN],
    ['in a base64 script', `data: ${base64(`export A=${SECRET}\n`)} end`, `data: ${HIDDEN} end`],
    ['in wrapped base64', base64(`${'x'.repeat(50)}${SECRET}`).replace(/.{76}/g, '$&\n'), HIDDEN],
    ['in base64 twice', base64(`pw: ${base64(SECRET)}`), HIDDEN],
    ['in zipped base64', base64(gzipSync(`pw ${SECRET}`)), HIDDEN],
    ['nowhere', 'arn:aws:iam::123456789012:role/app', 'arn:aws:iam::123456789012:role/app'],
  ])('hides a copy %s', (_where, copy, expected) => {
    expect(redactor.value(subject({ copy }))).toEqual({ copy: expected });
  });

  it('hides a copy that is a key', () => {
    expect(redactor.value(subject({ tags: { [SECRET]: 'x' } }))).toEqual({ tags: { [HIDDEN]: 'x' } });
  });

  it('hides the parts of a secret that is JSON or base64', () => {
    const value = {
      json: '{"pw":"inner-secret"}',
      encoded: base64('other-secret'),
      a: 'inner-secret',
      b: 'other-secret',
    };
    expect(shown(subject(value, [['json'], ['encoded']]))).toEqual({
      json: HIDDEN,
      encoded: HIDDEN,
      a: HIDDEN,
      b: HIDDEN,
    });
  });

  it('hides a short value where it is marked or copied by the engine, and hunts it nowhere else', () => {
    const value = { input: { pin: 12 }, output: { pin: 12 }, count: 12 };
    const expected = { input: { pin: HIDDEN }, output: { pin: HIDDEN }, count: 12 };
    expect(shown(subject(value, [['input', 'pin']]))).toEqual(expected);
    expect(redactorKnowing(subject(value, [['input', 'pin']])).value(subject(value))).toEqual(expected);
  });

  it('hides a key that a script has indented', () => {
    const lines = [base64('first line of the key'.repeat(2)), base64('and the last one')];
    const pem = ['-----BEGIN LICENCE-----', ...lines, '-----END LICENCE-----'];
    const script = `content: |\r\n> ${pem.join('\r\n> ')}`;
    expect(shown(subject({ pem: pem.join('\n'), script, encoded: base64(script) }, [['pem']]))).toEqual({
      pem: HIDDEN,
      script: script.replace(lines[0]!, HIDDEN).replace(lines[1]!, HIDDEN),
      encoded: HIDDEN,
    });
  });

  it('hunts long numbers', () => {
    const pin = new ExactNumber('9007199254740993');
    expect(shown(subject({ pin, copy: pin, text: `is ${pin}` }, [['pin']]))).toEqual({
      pin: HIDDEN,
      copy: HIDDEN,
      text: `is ${HIDDEN}`,
    });
  });

  it('hides all of a value whose mark cannot be followed', () => {
    expect(
      shown(
        subject({ set: [{ k: 'v' }], text: 'x' }, [
          ['set', 'k'],
          ['text', 0],
        ]),
      ),
    ).toEqual({ set: HIDDEN, text: HIDDEN });
  });

  it('knows secrets by name in unmarked states', () => {
    const value = {
      master_password: 'a',
      clientSecret: 'b',
      result: 'c',
      key_name: 'd',
      password_length: 8,
      token: null,
    };
    expect(shown(subject(value, [], 'random_password'))).toEqual({
      ...value,
      master_password: HIDDEN,
      clientSecret: HIDDEN,
      result: HIDDEN,
    });
  });

  it('knows an output and an environment variable by its name', () => {
    expect(shown(subject({ value: 'a' }, [], 'output.db_password'))).toEqual({ value: HIDDEN });
    expect(shown(subject({ value: 'a' }, [], 'output.db_host'))).toEqual({ value: 'a' });
    const env = (password: string) =>
      JSON.stringify([
        { name: 'DB_PASSWORD', value: password },
        { name: 'DB_HOST', value: 'db' },
      ]);
    expect(shown(subject({ env: env('a') }))).toEqual({ env: env(HIDDEN) });
  });

  it('never shows a secret, whatever surrounds it', () => {
    const secrets = fc.stringMatching(/^Z[!-~]{7,20}$/);
    fc.assert(
      fc.property(secrets, fc.string(), fc.string(), (secret, prefix, suffix) => {
        const text = prefix + secret + suffix;
        const value = { marked: secret, text, json: JSON.stringify([text]), encoded: base64(text) };
        const result = shown(subject(value, [['marked']])) as Record<string, string>;
        expect(stringifyJson(result)).not.toContain(JSON.stringify(secret).slice(1, -1));
        expect(JSON.parse(result.json!)[0]).not.toContain(secret);
        expect(result.encoded).toBe(HIDDEN);
      }),
      { seed: 11, numRuns: 300 },
    );
  });
});

describe('copies of a marked value', () => {
  const isShown = (text: string, ...known: Subject[]) => redactorKnowing(...known).text(text) === text;
  const parameter = (value: string, name = '/app/setting') =>
    subject({ name, value }, [], 'aws_ssm_parameter');
  const document = (fields: object) =>
    subject(
      { secret_string: JSON.stringify(fields) },
      [['secret_string']],
      'aws_secretsmanager_secret_version',
    );

  it.each([
    'vpc-0123456789abcdef0',
    'subnet-0a1b2c3d,subnet-4e5f6a7b',
    'arn:aws:iam::123456789012:role/app',
    '123456789012',
    '0.0.0.0/0',
    '2001:db8::/32',
    'eu-central-1',
    'europe-west4-a',
    'westeurope',
    'db.c9akciq32.us-east-1.rds.amazonaws.com:5432',
  ])('are shown for %s, unless it has the name of a credential', (value) => {
    expect(shown(parameter(value))).toMatchObject({ value: HIDDEN });
    expect(isShown(value, parameter(value))).toBe(true);
    expect(isShown(value, parameter(value, '/app/db/password'))).toBe(false);
    expect(isShown(value, { ...parameter(value), address: 'aws_ssm_parameter.this["api_token"]' })).toBe(
      false,
    );
    expect(isShown(value, document({ password: value }))).toBe(false);
    expect(isShown(value, document({ env: [{ name: 'DB_PASS', value }] }))).toBe(false);
    expect(isShown(value, subject({ value }, [['value']], 'var.db_password'))).toBe(false);
  });

  it.each([
    'production',
    'correct.horse.battery.staple',
    'sk-0123abcd',
    '0b9a1c52-7d0e-4c55-9f3a-2f6c1de0a111',
    'https://hooks.example.com/a1b2',
  ])('are hidden for %s, which may be anything', (value) =>
    expect(isShown(value, parameter(value))).toBe(false),
  );

  it('are shown for the plain fields of a document, and for no others', () => {
    const fields = {
      dbname: 'payments',
      engine: 'postgres',
      username: 'app_user',
      account: 'acme-prod',
      seed: 'unknown-field',
      password: { name: 'hunter22' },
    };
    const texts = ['payments', 'postgres', 'app_user', 'acme-prod', 'unknown-field', 'hunter22'];
    expect(texts.filter((text) => !isShown(text, document(fields)))).toEqual(['unknown-field', 'hunter22']);
    expect(isShown('app_user', subject({ username: 'app_user' }, [['username']]))).toBe(false);
  });

  it('are hidden for a password under a plain key', () => {
    const variable = (name: string, value: JsonValue) => subject({ value }, [['value']], `var.${name}`);
    expect(isShown('hunter22', variable('passwords', { db: 'hunter22' }))).toBe(false);
    expect(isShown('hunter22', document({ password_db: 'hunter22' }))).toBe(false);
    expect(isShown('Zq8xKw2m', variable('secrets', { db: 'Zq8xKw2m' }))).toBe(false);
    expect(isShown('payments', variable('secrets', { db: 'payments', seed: 'Zq8xKw2m' }))).toBe(true);
  });

  it('are hidden for what a random resource made, wherever it was marked', () => {
    const made = subject({ id: 'k3j4h5g6', result: 'k3j4h5g6' }, [], 'random_string');
    expect(isShown('k3j4h5g6', made)).toBe(true);
    expect(isShown('k3j4h5g6', made, document({ username: 'k3j4h5g6' }))).toBe(false);
  });

  it("are shown for a cloud object's id, unless the configuration chose that in secret", () => {
    const id = 'acme-receipts';
    const bucket = (...marks: FieldPath[]) => subject({ id, bucket: id }, marks, 'aws_s3_bucket');
    expect(isShown(id, parameter(id))).toBe(false);
    expect(isShown(id, parameter(id), bucket())).toBe(true);
    expect(isShown(id, bucket(['bucket']), subject({ id }, [], 'aws_s3_bucket_versioning'))).toBe(false);
  });
});

describe('credentials that nothing marks', () => {
  const redactor = redactorKnowing();
  const github = `ghp_${'a1B2'.repeat(9)}`;

  it.each([
    ['postgres://app:«p@ss/w0rd»@db.internal/app'],
    ['redis://:«hunter2»@cache:6379'],
    ['#!/bin/sh\nexport DB_PASS=«a&b;c» && run\n'],
    ['PGPASSWORD="«two words»" psql'],
    ["mysql --password='«$ecret»' -h db"],
    ['login --token «abc123» --verbose'],
    ['db:\n  user: app\n  password: «open sesame»\n  port: 5432'],
    ['said {"api_key": "«abc123»", "n": 1}'],
    ['Server=db;User Id=app;Password=«a b»;Encrypt=true'],
    ['https://api.example.com/v1?access_token=«abc123»&page=2'],
    ['curl -H "Authorization: Bearer «abcdef0123456789»" x'],
    ['key:\n  «-----BEGIN RSA PRIVATE KEY-----\n  MADEUP\n  -----END RSA PRIVATE KEY-----»\nnext'],
    [`git clone https://«${github}»@example.com/a.git`],
    [`«xoxb-1234567890-1234567890-${'aB3'.repeat(8)}»`],
    [`jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.${'aB3'.repeat(6)}» end`],
  ])('are hidden in %j, also inside base64', (marked) => {
    const text = marked.replace(/[«»]/g, '');
    expect(redactor.text(text)).toBe(marked.replace(/«[^]*»/, HIDDEN));
    for (const encoded of [base64(text), base64(gzipSync(text)), base64(Buffer.from(text, 'utf16le'))])
      expect(redactor.text(encoded)).toBe(HIDDEN);
  });

  it.each([
    'arn:aws:secretsmanager:us-east-1:123456789012:secret:payments-db-AbCdEf',
    'https://registry.example.com:8443/@scope/name',
    'git::ssh://git@example.com:22/a.git',
    'export DB_PASSWORD=$(aws ssm get-parameter --name x) API_TOKEN="${TOKEN}" PASS=$PASS',
    'Rotate the password: every month',
    'proxy_pass = upstream',
    '-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIUQ1bC5pXcZ9v7\n-----END CERTIFICATE-----',
    'terraform-20260101000000000000000001',
    base64('#!/bin/sh\nyum install -y nginx\n'),
  ])('are not seen in %j', (text) => expect(redactor.text(text)).toBe(text));

  it('are not looked for in more compressed data than a text of that size should hold', () => {
    const run = base64(gzipSync('nothing '.repeat(7000)));
    expect(redactor.text(`${run} ${run} ${run}`)).toBe(`${run} ${run} ${HIDDEN}`);
  });

  it('are hunted once they are found', () => {
    expect(shown(subject({ url: 'amqp://u:Qx7-made-up@mq', bare: 'Qx7-made-up' }))).toEqual({
      url: `amqp://u:${HIDDEN}@mq`,
      bare: HIDDEN,
    });
  });

  it("are known from the providers' schemas", () => {
    const listener = { default_action: [{ authenticate_oidc: [{ client_secret: 'a', client_id: 'b' }] }] };
    expect(shown(subject({ tunnel1_preshared_key: 'a', id: 'b' }, [], 'aws_vpn_connection'))).toEqual({
      tunnel1_preshared_key: HIDDEN,
      id: 'b',
    });
    expect(shown(subject({ plaintext: 'a' }, [], 'aws_kms_ciphertext'))).toEqual({ plaintext: HIDDEN });
    expect(
      shown(subject({ validator: [{ content: 'a', type: 'b' }] }, [], 'aws_appconfig_configuration_profile')),
    ).toEqual({ validator: [{ content: HIDDEN, type: 'b' }] });
    expect(JSON.stringify(shown(subject(listener, [], 'aws_lb_listener')))).toContain(
      `"client_secret":"${HIDDEN}","client_id":"b"`,
    );
  });
});

describe('explaining and allowing', () => {
  const secret = { ...subject({ data: { real: 'payments-key' } }, [['data']]), address: 'thing.secret' };
  const copy = subject({
    name: 'acme-payments-key',
    tags: { 'payments-key': 'x', team: 'y' },
    url: 'a://payments-key:another-one@b',
  });
  const redactor = redactorKnowing(secret, copy);
  const reasons = (of: Subject, ...path: FieldPath) =>
    hiddenParts(redactor, of, path)?.map(({ path, cause }) => [path.join('.'), cause.reason]);

  it('answers alike for every path into a hidden value, and for every guess at a hidden key', () => {
    expect([reasons(secret, 'data', 'real'), reasons(secret, 'data', 'guess')]).toEqual([
      [['data', 'marked']],
      [['data', 'marked']],
    ]);
    expect([reasons(copy, 'tags', 'payments-key'), reasons(copy, 'tags', 'guess')]).toEqual([
      undefined,
      undefined,
    ]);
    expect([reasons(copy, 'name'), reasons(copy, 'tags', 'team')]).toEqual([[['name', 'copy']], []]);
  });

  it('allows one value at a time', () => {
    expect(allowanceOf(redactor, copy, ['name'])).toContain('payments-key');
    expect(allowanceOf(redactor, secret, ['data', 'real'])).toContain('payments-key');
    expect(() => allowanceOf(redactor, secret, ['data'])).toThrow('several values');
    expect(() => allowanceOf(redactor, copy, ['url'])).toThrow('2 different secrets');
    expect(() => allowanceOf(redactor, copy, ['tags', 'team'])).toThrow('Nothing at tags.team is hidden');
  });
});

describe('redacted diffs', () => {
  function diff(before: Subject, after: Subject, path?: FieldPath) {
    return diffThrough(redactorKnowing(before, after), before, after, path);
  }

  it('says that a secret changed, and not how', () => {
    const of = (pw: string) =>
      subject({ login: { user: 'someone', pw }, url: `db://${pw}@host` }, [['login']]);
    expect(diff(of('first-secret'), of('second-secret'))).toEqual([
      { path: 'login', before: HIDDEN, after: HIDDEN },
      { path: 'url', before: `db://${HIDDEN}@host`, after: `db://${HIDDEN}@host` },
    ]);
  });

  it('answers alike for every path inside a secret', () => {
    const [before, after] = [
      subject({ a: { real: 'one1' } }, [['a']]),
      subject({ a: { real: 'two2' } }, [['a']]),
    ];
    expect(diff(before, after, ['a', 'real'])).toEqual([{ path: 'a', before: HIDDEN, after: HIDDEN }]);
    expect(diff(before, after, ['a', 'guess'])).toEqual(diff(before, after, ['a', 'real']));
  });

  it('follows a marked item as its list shifts', () => {
    const [before, after] = [
      subject({ list: ['ab', 'open'] }, [['list', 0]]),
      subject({ list: ['new', 'ab', 'open'] }, [['list', 1]]),
    ];
    expect(diff(before, after)).toEqual([{ path: 'list[0]', after: 'new' }]);
  });

  it('sees no change in a value that only became marked', () => {
    expect(diff(subject({ a: { k: 'value' } }), subject({ a: { k: 'value' } }, [['a']]))).toEqual([]);
  });
});
