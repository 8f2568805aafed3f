import { join } from 'node:path';
import { Program, type Finished } from '../support/process.js';
import { CALM } from './world/weather.js';

const SEEDS = 200;

/** Each is reached only through a race, a fault or a long way round. */
const OUTCOMES = [
  'WriteRejected',
  'LockForced',
  'LockRepeated',
  'LockWithdrawn',
  'StateRolledBack',
  'StateRecovered',
  'RunSealed',
  'DoubtsRaised',
  'DriftDetected',
  'SecretWritten',
  'MasterKeyRotated',
  'lock state_locked',
  'cloud lock state_locked',
  'cloud write ok',
  'cloud write write_rejected',
  'WorkspaceTagged',
  'start unrecovered_run',
  'ApplyCleared',
  'lock state_protected',
  'clear approval_spent',
  'gaveUp',
  'setAside',
  'partialCommit',
  'lostDirectory',
  'restored',
];

/** In a process of its own, because it replaces Node's timers. */
function simulator(...nodeOptions: string[]): Program {
  const options = ['--conditions=tfledger-source', '--import=tsx', ...nodeOptions];
  return new Program([process.execPath, ...options, join(__dirname, 'main.ts')]);
}

let range: Finished, lastAlone: Finished, forgetful: Finished;

beforeAll(async () => {
  [range, lastAlone, forgetful] = await Promise.all([
    simulator().attempt([`1-${SEEDS}`]),
    simulator().attempt([`${SEEDS}`]),
    simulator(`--import=${join(__dirname, 'forgetful-ledger.ts')}`).attempt(['7']),
  ]);
});

it(`keeps every invariant in seeds 1 to ${SEEDS}`, () => {
  expect(range.stderr).not.toContain('failed at step');
  expect(JSON.parse(range.stdout)).toMatchObject({ seeds: SEEDS, failed: [] });
});

it('meets every fault in them, and reaches the rare outcomes', () => {
  const { counts } = JSON.parse(range.stdout);
  const faults = Object.keys(CALM).filter((fault) => fault !== 'slowMessage');
  expect([...faults, ...OUTCOMES].filter((what) => !counts[what])).toEqual([]);
});

it('plays a seed alone just as after others', () => {
  expect(JSON.parse(lastAlone.stdout).lastTrace).toBe(JSON.parse(range.stdout).lastTrace);
});

it('finds a lost write, and says how to reproduce it', () => {
  expect(forgetful.code).toBe(1);
  expect(forgetful.stderr).toMatch(/Seed 7 failed at step \d+: .*The answer to write on \S+ is untrue/);
  expect(forgetful.stderr).toContain('npm run simulate -- 7 --trace');
});
