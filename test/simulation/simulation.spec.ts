import { join } from 'node:path';
import { Program } from '../support/process.js';
import { CALM } from './world/weather.js';

const SEEDS = 200;

/** Each is reached only through a race, a fault or a long way round. */
const OUTCOMES = [
  'WriteRejected',
  'LockForced',
  'StateRolledBack',
  'StateRecovered',
  'RunSealed',
  'DriftDetected',
  'SecretWritten',
  'MasterKeyRotated',
  'lock state_locked',
  'start unrecovered_run',
  'gaveUp',
  'lostDirectory',
  'restored',
];

/** In a process of its own, because it replaces Node's timers. */
function simulator(...nodeOptions: string[]): Program {
  const options = ['--conditions=tfledger-source', '--import=tsx', ...nodeOptions];
  return new Program([process.execPath, ...options, join(__dirname, 'main.ts')]);
}

describe(`seeds 1 to ${SEEDS}`, () => {
  let report: { seeds: number; failed: number[]; lastTrace: string; counts: Record<string, number> };

  beforeAll(async () => {
    report = JSON.parse((await simulator().run([`1-${SEEDS}`])).stdout);
  });

  it('keep every invariant', () => {
    expect(report).toMatchObject({ seeds: SEEDS, failed: [] });
  });

  it('meet every fault, and reach the rare outcomes', () => {
    const faults = Object.keys(CALM).filter((fault) => fault !== 'slowMessage');
    expect([...faults, ...OUTCOMES].filter((what) => !report.counts[what])).toEqual([]);
  });

  it('play a seed alone just as after the others', async () => {
    const alone = JSON.parse((await simulator().run([String(SEEDS)])).stdout);
    expect(alone.lastTrace).toBe(report.lastTrace);
  });
});

it('finds a lost write, and says how to reproduce it', async () => {
  const { code, stderr } = await simulator(`--import=${join(__dirname, 'forgetful-ledger.ts')}`).attempt([
    '7',
  ]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/Seed 7 failed at step \d+: .*The answer to write on \S+ is untrue/);
  expect(stderr).toContain('npm run simulate -- 7 --trace');
});
