import { BatchedOutput } from './batched-output.js';

function batched() {
  const writes: string[] = [];
  const output = new BatchedOutput({
    out: (text) => void writes.push(`out ${text}`),
    err: (text) => void writes.push(`err ${text}`),
  });
  return { output, writes };
}

describe('batched output', () => {
  beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());

  it('writes what has gathered in one piece, without being asked', () => {
    const { output, writes } = batched();
    output.out('a');
    output.out('b');
    jest.runAllTimers();
    output.out('c');
    jest.runAllTimers();
    expect(writes).toEqual(['out ab', 'out c']);
  });

  it('keeps errors in their place among the output', () => {
    const { output, writes } = batched();
    output.out('a');
    output.err('b');
    output.out('c');
    output.flush();
    expect(writes).toEqual(['out a', 'err b', 'out c']);
    expect(jest.getTimerCount()).toBe(0);
  });
});
