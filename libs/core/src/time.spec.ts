import { parseTime } from './time.js';

const now = new Date('2026-03-10T12:00:00Z');

describe('times', () => {
  it.each([
    ['2d', '2026-03-08T12:00:00.000Z'],
    ['2026-03-01', '2026-03-01T00:00:00.000Z'],
    ['2026-03-01 14:30', '2026-03-01T14:30:00.000Z'],
    ['2026-03-01T14:30:05+02:00', '2026-03-01T12:30:05.000Z'],
  ])('reads %s', (text, time) => expect(parseTime(text, now)).toBe(time));

  it.each(['01/02/2026', '2026-02-30', '2026-03-01T25:00', 'yesterday'])('refuses %s', (text) =>
    expect(() => parseTime(text, now)).toThrow(expect.objectContaining({ code: 'bad_time' })),
  );
});
