import { readSpool, spoolLine } from './spool.js';

const key = Buffer.alloc(32, 7);
const batch = (first: number) => ({
  first,
  records: [
    {
      type: 'EngineDiagnosed' as const,
      at: 1,
      diagnostic: { severity: 'error' as const, summary: 'canary' },
    },
  ],
});
const line = (first: number) => spoolLine('run-a', key, batch(first));

describe('a spool', () => {
  it('returns its batches in order and holds nothing in clear', () => {
    const text = line(5) + line(4);
    expect(readSpool('run-a', key, Buffer.from(text))).toEqual([batch(4), batch(5)]);
    expect(Buffer.from(line(0).split(' ')[2]!, 'base64').includes('canary')).toBe(false);
  });

  it('loses only the line that a kill cut short, wherever it was cut', () => {
    const torn = line(1);
    for (let length = 0; length < torn.length; length++) {
      const text = line(0) + torn.slice(0, length) + line(2);
      expect(readSpool('run-a', key, Buffer.from(text))).toEqual([batch(0), batch(2)]);
    }
  });

  it('survives CRLF and UTF-16', () => {
    const text = `\ufeff${line(0)}${line(1)}`.replaceAll('\n', '\r\n');
    expect(readSpool('run-a', key, Buffer.from(text, 'utf16le'))).toEqual([batch(0), batch(1)]);
  });

  it('refuses another run, another key and another kind of file', () => {
    expect(() => readSpool('run-b', key, Buffer.from(line(0)))).toThrow(/another run/);
    expect(() => readSpool('run-a', Buffer.alloc(32), Buffer.from(line(0)))).toThrow(/damaged/);
    expect(() => readSpool('run-a', key, Buffer.from('{}'))).toThrow(/no spooled records/);
  });
});
