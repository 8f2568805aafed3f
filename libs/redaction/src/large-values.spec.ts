import { setFlagsFromString } from 'node:v8';
import { factsOf } from './finding/facts.js';
import { SecretSet } from './matching/secret-set.js';
import { HidingRedactor } from './redactor.js';

// V8 does this by itself in a process that has compiled many patterns, such as a server that has run for long.
beforeAll(() => setFlagsFromString('--no-regexp-optimization'));
afterAll(() => setFlagsFromString('--regexp-optimization'));

const filled = (unit: string, size = 300_000) => unit.repeat(size / unit.length);
const LONG = 9_000_000;

// A pattern that backtracks overflows the stack on these, or never ends.
it.each([
  ['one line of base64', `${Buffer.from(filled('0123456789', LONG)).toString('base64')}\n`],
  ['one letter', filled('A')],
  ['one word, beside the name of a credential', `token ${filled('A', LONG)}`],
  ['mostly spaces', `first-word${filled(' ', LONG)}last-word`],
  ['a key that looks like a variable', `-----BEGIN PRIVATE KEY-----$${filled('A', LONG)}`],
  ['the starts of keys', filled('-----BEGIN PRIVATE KEY-----')],
  ['the starts of URLs and assignments', filled('a://b:c;token="')],
  ['escapes', filled('\\\\%25')],
])('hides a large value with its copy when it is %s', (_what, content) => {
  const value = { content, copy: `(${content})`, other: 'plain' };
  const subject = { type: 'thing', value, marks: [['content']] };
  const secrets = new SecretSet();
  for (const fact of factsOf(subject)) secrets.apply(fact);
  const redactor = new HidingRedactor([{ state: 'app', secrets, allowed: new Set() }]);
  const { copy, ...rest } = redactor.value(subject) as Record<string, string>;
  expect(rest).toEqual({ content: '(sensitive)', other: 'plain' });
  expect(copy!.length).toBeLessThan(20);
});
