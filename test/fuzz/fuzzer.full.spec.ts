import { fuzz } from './fuzz.js';

describe('the fuzzer', () => {
  it.each([
    ['throws', 'TypeError', {}],
    ['overflows', 'Maximum call stack', {}],
    ['fills the heap', 'out of memory', { heapMb: 64 }],
    ['fills buffers', 'Over 256 MB', { memoryMb: 256 }],
    ['never ends', 'Hangs', { hangSeconds: 1 }],
  ])('names the input on which a parser %s', async (only, problem, caps) => {
    const { failures } = await fuzz({ targetsModule: './faulty-targets.js', mutations: 0, only, ...caps });
    expect(failures).toMatchObject([
      { input: Buffer.from('bad'), problem: expect.stringContaining(problem) },
    ]);
  });
});
