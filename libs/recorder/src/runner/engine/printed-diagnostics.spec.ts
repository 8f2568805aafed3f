import { PrintedDiagnostics } from './printed-diagnostics.js';

const PRINTED = `Error: Resource precondition failed

  with random_id.a["k"],
  on main.tf line 4, in resource "random_id" "a":
   4:       condition = var.key == "literal secret"
    ├────────────────
    │ var.key is "given secret"

A sentence that is so long that the engine had to break it, as it has just
wrapped.

A second paragraph.`;

const EXPECTED = {
  severity: 'error',
  summary: 'Resource precondition failed',
  detail:
    'A sentence that is so long that the engine had to break it, as it has just wrapped.\n\nA second paragraph.',
  address: 'random_id.a["k"]',
  location: { file: 'main.tf', line: 4, block: 'resource "random_id" "a"' },
};

function read(text: string) {
  const printed = new PrintedDiagnostics();
  text.split('\n').forEach(printed.addLine);
  return printed.diagnostics;
}

describe('printed diagnostics', () => {
  it('are read without the source that they quote, and without log lines', () => {
    const log = '2026-01-02T03:04:05.000Z [DEBUG] a secret\n  and its second line';
    expect(read(`\n${PRINTED}\n${log}\n\nError: Another\n`)).toEqual([
      EXPECTED,
      { severity: 'error', summary: 'Another' },
    ]);
  });

  it('are read from their coloured boxes', () => {
    const boxed = PRINTED.split('\n').map((line) => `\x1b[31m│\x1b[0m \x1b[0m${line}`);
    expect(read(['\x1b[31m╷\x1b[0m', ...boxed, '\x1b[31m╵\x1b[0m', 'afterwards'].join('\n'))).toEqual([
      EXPECTED,
    ]);
  });

  it('keep the lines of a summary and of a script’s output, and an error that the script printed', () => {
    const place = '  with a.b,\n  on main.tf line 1, in resource "a" "b":\n   1: source';
    const output = 'Output: one\nError: two\n\nError: three';
    const location = { file: 'main.tf', line: 1, block: 'resource "a" "b"' };
    const unlock = 'Error: Error releasing the state lock';
    expect(read(`\nError: first\nsecond\n\nthird\n\n${place}\n\n${output}\n\n${unlock}\n`)).toEqual([
      { severity: 'error', summary: 'first\nsecond\n\nthird', detail: output, address: 'a.b', location },
      { severity: 'error', summary: 'Error releasing the state lock' },
    ]);
  });

  it('leave out quoted source that has an empty line in it', () => {
    expect(read(PRINTED.replace('    ├', '   5: \n   6: "more secret"\n    ├'))).toEqual([EXPECTED]);
  });
});
