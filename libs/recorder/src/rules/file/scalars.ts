import { RE2JS } from 're2js';
import { LedgerError, messageOf, parseDurationMs } from '#core';
import { quoted, type Located, type YamlValue } from '#rules-file';
import { parsePathPattern, parseTarget, type PathPattern, type Target } from '#terraform';

const MAX_ATTEMPTS = 1000;
const MAX_DURATION_MS = parseDurationMs('7d');
const MAX_PATTERN_LENGTH = 2000;
const FLAGS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

export function readFlag(value: YamlValue): boolean {
  const flag = FLAGS.get(value.text().toLowerCase());
  if (flag === undefined) throw value.error(`${quoted(value.text())} is neither true nor false.`);
  return flag;
}

export function readAttempts(value: YamlValue): number {
  const text = value.text();
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_ATTEMPTS) return Number(text);
  throw value.error(
    `${quoted(text)} is not a number of attempts.`,
    `Write a whole number from 1 to ${MAX_ATTEMPTS}.`,
  );
}

export function readDurationMs(value: YamlValue | undefined, otherwise: number): number {
  const ms = value?.located(parseDurationMs).value ?? otherwise;
  if (!value || (ms >= 1 && ms <= MAX_DURATION_MS)) return ms;
  throw value.error(`${quoted(value.text())} is not between 1ms and 7d.`);
}

/** RE2 matches in linear time, so no message of a provider can stall a run. */
function compile(pattern: string): RE2JS {
  try {
    if (pattern.length > MAX_PATTERN_LENGTH)
      throw new Error(`it is longer than ${MAX_PATTERN_LENGTH} characters`);
    return RE2JS.compile(pattern === '*' ? '' : pattern);
  } catch (error) {
    throw new LedgerError(
      'invalid',
      'bad_pattern',
      `${quoted(pattern)} is not a pattern: ${messageOf(error)}.`,
      {
        remedy:
          'Patterns are RE2 regular expressions, as in Go: .* for any text, and no lookaround or backreferences.',
      },
    );
  }
}

export function readPattern(value: YamlValue): Located<RE2JS> {
  const pattern = value.located(compile);
  // In double quotes YAML turns \b into a backspace, and the pattern would quietly match nothing.
  if (pattern.text.includes('\b'))
    throw value.error('The pattern holds a backspace.', 'Use single quotes around \\b.');
  // A block scalar ends in a line break that nobody means to match.
  return pattern.text.endsWith('\n') ? value.located((text) => compile(text.trimEnd())) : pattern;
}

export function readPath(value: YamlValue): Located<PathPattern> {
  const path = value.located(parsePathPattern);
  if (path.value.length === 0) throw value.error('The path is empty.', 'Name an attribute.');
  return path;
}

export function readTarget(value: YamlValue): Located<Target> {
  const target = value.located(parseTarget);
  const { kind } = target.value;
  if (kind)
    throw value.error(
      `${quoted(target.text)} selects by status, which a rule cannot.`,
      `Leave out .${kind}.`,
    );
  return target;
}
