import type { Random } from './random.js';

/** The chances of each fault: for one message, or for one step. */
export const CALM = {
  slowMessage: 0,
  storeError: 0,
  lostStoreReply: 0,
  cutOff: 0,
  lateAppend: 0,
  repeatedAppend: 0,
  lostReply: 0,
  repeatedRequest: 0,
  crash: 0,
  crashAfterWrite: 0,
  fullDisk: 0,
  outage: 0,
  clockJump: 0,
  projectionBug: 0,
  slowProjection: 0,
};

export type Weather = typeof CALM;
export type Fault = keyof Weather;

const STORM: Weather = {
  slowMessage: 0.08,
  storeError: 0.03,
  lostStoreReply: 0.1,
  cutOff: 0.25,
  lateAppend: 0.04,
  repeatedAppend: 0.05,
  lostReply: 0.2,
  repeatedRequest: 0.15,
  crash: 0.002,
  crashAfterWrite: 0.04,
  fullDisk: 0.003,
  outage: 0.001,
  clockJump: 0.005,
  projectionBug: 0.01,
  slowProjection: 0.05,
};

/** Each seed leaves some faults out, because all at once they let little get far enough to go wrong. */
export function chooseWeather(random: Random): Weather {
  const chances = Object.entries(STORM).map(([fault, chance]) => [fault, chance * random.pick([0, 0.3, 1])]);
  return Object.fromEntries(chances);
}
