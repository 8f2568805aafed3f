import { parseDurationMs } from './duration.js';

describe('durations', () => {
  it.each([
    ['500ms', 500],
    ['1h30m', 5_400_000],
    ['1.5s', 1500],
    ['2d', 172_800_000],
  ])('reads %s', (text, ms) => expect(parseDurationMs(text)).toBe(ms));

  it.each(['', '5', '5 apples', '-1s', '1,5s'])('refuses "%s" instead of guessing', (text) =>
    expect(() => parseDurationMs(text)).toThrow(expect.objectContaining({ code: 'bad_duration' })),
  );
});
