import { fuzz } from './fuzz.js';

describe('the parsers', () => {
  it('give a result or a named error for every input', async () => {
    const { tallies, failures } = await fuzz({ growthBytes: 2048 });
    // `npm run fuzz -- --seed 1 --growth-bytes 2048 --only TARGET` writes the input to a file.
    expect(failures.map(({ input, ...failure }) => ({ ...failure, bytes: input.length }))).toEqual([]);
    expect(tallies.length).toBeGreaterThan(20);
  });
});
