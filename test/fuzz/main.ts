// `npm run fuzz`: a longer run than the test's, which keeps the inputs that fail.
import { randomInt } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cleanUp } from '../support/index.js';
import { fuzz } from './fuzz.js';

const KEPT = '.cache/fuzz';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(2 ** 31)) },
    mutations: { type: 'string', default: '10000' },
    'growth-bytes': { type: 'string', default: '131072' },
    only: { type: 'string', default: '' },
    'hang-seconds': { type: 'string', default: '60' },
  },
});

function wholeNumber(flag: keyof typeof values): number {
  if (!/^\d+$/.test(values[flag])) throw new Error(`--${flag} takes a whole number.`);
  return Number(values[flag]);
}

const [seed, mutations] = [wholeNumber('seed'), wholeNumber('mutations')];
const caps = { growthBytes: wholeNumber('growth-bytes'), hangSeconds: wholeNumber('hang-seconds') };
console.log(`Seed ${seed}, ${mutations} mutations a parser`);
const { tallies, failures } = await fuzz({ seed, mutations, only: values.only, ...caps }).finally(cleanUp);
if (tallies.length + failures.length === 0) throw new Error(`No parser's name holds "${values.only}".`);
console.table(tallies);
mkdirSync(KEPT, { recursive: true });
for (const { target, index, problem, input } of failures) {
  const path = join(KEPT, `${target.replaceAll(' ', '-')}-${seed}-${index}`);
  writeFileSync(path, input);
  console.log(`\n${target}, on the ${input.length} bytes in ${path}:\n${problem}`);
}
if (failures.length > 0) process.exitCode = 1;
