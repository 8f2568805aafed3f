import { boundIn } from './zones.js';

describe('a bound in New York', () => {
  it.each([
    ['since', '2026-01-15', '2026-01-15T05:00:00.000Z'],
    ['until', '2026-01-15', '2026-01-16T04:59:59.999Z'],
    ['until', '2026-07-15 08:30', '2026-07-15T12:30:59.999Z'],
    ['until', ' 2026-07-15 08:30:05 ', '2026-07-15T12:30:05.999Z'],
    // The clocks go forward on 8 March, and back on 1 November.
    ['since', '2026-03-08', '2026-03-08T05:00:00.000Z'],
    ['until', '2026-03-08', '2026-03-09T03:59:59.999Z'],
    ['since', '2026-11-01 01:30', '2026-11-01T05:30:00.000Z'],
    ['until', '2026-11-01 01:30', '2026-11-01T06:30:59.999Z'],
    ['since', '2026-01-15 10:00:00.123456', '2026-01-15T15:00:00.123Z'],
    ['since', '2026-03-08 02:00', '2026-03-08T07:00:00.000Z'],
    ['until', '2026-03-08 02:59', '2026-03-08T06:59:59.999Z'],
    ['until', '9999-12-31', '9999-12-31T23:59:59.999Z'],
  ] as const)('%s %s', (edge, text, bound) => expect(boundIn('America/New_York', edge, text)).toBe(bound));

  it.each(['2d', '2026-01-15T10:00Z', '2026-02-30', 'soon'])('leaves %s to the server', (text) =>
    expect(boundIn('America/New_York', 'since', text)).toBe(text),
  );
});
