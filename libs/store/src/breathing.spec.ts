import { setImmediate as nextTurn } from 'node:timers/promises';
import { breathing } from './breathing.js';

/** Works until it has been paused `slices` times, and reports each time that it is resumed. */
async function work(slices: number, onResumed: () => void): Promise<void> {
  const breathe = breathing();
  for (let resumed = 0; resumed < slices;) {
    const pause = breathe();
    if (!pause) continue;
    await pause;
    onResumed();
    resumed++;
  }
}

/** Calls `onTurn` in every turn of the event loop until the tasks are done. */
async function eachTurnOf(tasks: Promise<void>[], onTurn: () => void): Promise<void> {
  let done = false;
  void Promise.all(tasks).then(() => (done = true));
  while (!done) await nextTurn().then(onTurn);
}

describe('long tasks', () => {
  it('take their slices in rotation, never two in one turn of the event loop', async () => {
    let turn = 0;
    const slices: { name: string; turn: number }[] = [];
    const tasks = ['a', 'b', 'c'].map((name) => work(3, () => slices.push({ name, turn })));
    await eachTurnOf(tasks, () => turn++);
    expect(slices.map(({ name }) => name).join('')).toBe('abcabcabc');
    expect(new Set(slices.map((slice) => slice.turn)).size).toBe(9);
  });

  it('give way while every turn is busy, and still finish', async () => {
    let [turns, slices] = [0, 0];
    await eachTurnOf([work(5, () => slices++)], () => {
      const end = performance.now() + 1;
      while (performance.now() < end);
      turns++;
    });
    expect(slices).toBe(5);
    expect(turns).toBeGreaterThanOrEqual(4 * slices);
  });
});
