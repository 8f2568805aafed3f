import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { ExactNumber, stringifyJson, type JsonValue } from '#core';
import type { FieldPath } from '#terraform';
import { diffThrough } from './redacted-diff.js';
import { HidingRedactor, type Redactor } from './redactor.js';
import { SecretSet, secretsOf } from './secret-set.js';
import type { Subject } from './subject.js';

const HIDDEN = '(sensitive)';
const SECRET = 'p@ss<w"rd>/42';

const subject = (value: JsonValue, marks: FieldPath[] = [], type = 'thing'): Subject => ({
  type,
  value,
  marks,
});
const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

function redactorKnowing(...subjects: Subject[]): Redactor {
  const set = new SecretSet();
  for (const secret of subjects.flatMap(secretsOf)) set.add(secret);
  return new HidingRedactor([set]);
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
    const pem = ['-----BEGIN PRIVATE KEY-----', ...lines, '-----END PRIVATE KEY-----'];
    const script = `content: |\r\n  ${pem.join('\r\n  ')}`;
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
