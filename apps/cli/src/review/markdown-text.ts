import { plain } from '../output/terminal.js';

const MAX_LINE_LENGTH = 400;

function clipped(text: string): string {
  const characters = [...plain(text.slice(0, 2 * MAX_LINE_LENGTH + 2))];
  const isWhole = characters.length <= MAX_LINE_LENGTH;
  return isWhole ? characters.join('') : `${characters.slice(0, MAX_LINE_LENGTH).join('')}… (cut)`;
}

/** Longer than any run of backticks in the text, so nothing in it can end the code. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** Text that is not ours stands only in code, where no markup, mention, link or issue number is read. */
export function code(text: string): string {
  const line = clipped(text);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line || ' '}${fence}`;
}

/** One entry of a block: a heading, and the lines under it. */
export type Entry = readonly string[];

const MAX_LINES_OF_ENTRY = 40;

/** The diff colours go by the first column, so a line's sign stays there. */
function linesOf([heading = '', ...lines]: Entry, withValues: boolean): string[] {
  const shown = withValues ? lines.slice(0, MAX_LINES_OF_ENTRY) : [];
  const inner = shown.map((line) =>
    /^[-+~!?] /.test(line) ? `${line[0]}     ${line.slice(2)}` : `      ${line.trimStart()}`,
  );
  const more =
    withValues && lines.length > shown.length ? [`      … ${lines.length - shown.length} more lines`] : [];
  // GitLab takes a line that begins with a slash for a command.
  return [heading.replace(/^\//, ' /'), ...inner, ...more].map(clipped);
}

export interface Section {
  readonly title: string;
  readonly entries: readonly Entry[];
}

const sizeOf = (lines: readonly string[]): number =>
  lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);

/** Covers a section's title, its fences at their longest, and the line that says what is left out. */
const SECTION_BYTES = 2 * MAX_LINE_LENGTH + 250;

/**
 * As much of the sections as fits. Every heading is given room before any value, and both in the order of the
 * sections, so that a large create cannot hide a delete.
 */
export function sectionsWithin(given: readonly Section[], bytes: number): string[] {
  const sections = given.filter(({ entries }) => entries.length > 0);
  let left = bytes - sections.length * SECTION_BYTES;
  const take = (lines: readonly string[]): boolean => sizeOf(lines) <= left && (left -= sizeOf(lines)) >= 0;
  const listed = sections.map(({ entries }) => entries.filter((entry) => take(linesOf(entry, false))));
  return sections.flatMap(({ title, entries }, index) => {
    const shown = (listed[index] ?? []).map((entry) => ({
      entry,
      whole: take(linesOf(entry, true).slice(1)),
    }));
    const lines = shown.flatMap(({ entry, whole }) => linesOf(entry, whole));
    const fence = fenceFor(lines.join('\n'), 3);
    const [absent, bare] = [entries.length - shown.length, shown.filter(({ whole }) => !whole).length];
    const lacking = [absent > 0 && `${absent} more`, bare > 0 && `the values of ${bare}`].filter(Boolean);
    return [
      '',
      `#### ${title}`,
      ...(lines.length > 0 ? ['', `${fence}diff`, ...lines, fence] : []),
      ...(lacking.length > 0 ? ['', `**Left out, to fit a comment: ${lacking.join(', and ')}.**`] : []),
    ];
  });
}
