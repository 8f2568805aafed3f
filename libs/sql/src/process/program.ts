/** A row of EXPLAIN. */
export interface Instruction {
  readonly addr: number;
  readonly opcode: string;
  readonly p1: number;
  readonly p2: number;
  readonly p3: number;
  readonly p4: string | null;
  readonly p5: number;
}

/** SQLite's promise that a cursor only looks up keys that are equal to given ones. */
const ONLY_EQUAL_KEYS = 0x02;

/** Each of these puts a cursor on a row of its own choice. */
const POSITIONS =
  /^(Rewind|Last|Count|IfEmpty|IfSizeBetween|Seek(GE|GT|LE|LT|Rowid|Scan|End)|NotExists|Found|NotFound|NoConflict|IfNoHope)$/;

export const opensForReading = ({ opcode }: Instruction): boolean => /^(OpenRead|ReopenIdx)$/.test(opcode);

/**
 * The values of an index's first column, if the program reaches a table in no other way than by looking those up, each
 * written as a constant. `pages` are the first pages of the table and all its indexes.
 */
export function keysLookedUp(
  program: readonly Instruction[],
  pages: readonly number[],
  index: number,
): string[] | undefined {
  const opened = program.filter((one) => opensForReading(one) && pages.includes(one.p2));
  const keys: string[] = [];
  for (const { addr, opcode, p1: cursor, p3: register, p4: keyLength } of program) {
    const openings = opened.filter(({ p1 }) => p1 === cursor);
    if (openings.length === 0 || !POSITIONS.test(opcode)) continue;
    const before = program[addr - 1];
    const isLookup =
      opcode === 'SeekGE' && openings.every(({ p2, p5 }) => p2 === index && p5 & ONLY_EQUAL_KEYS);
    const isConstant = keyLength === '1' && before?.opcode === 'String8' && before.p2 === register;
    // Nothing may jump past the constant with another value.
    const isReachedOtherwise = program.some(
      (other) => other.p2 === addr && /^(Goto|If|IsNull|NotNull|Eq|Ne|L[te]|G[te])/.test(other.opcode),
    );
    if (!isLookup || !isConstant || isReachedOtherwise) return undefined;
    keys.push(before.p4 ?? '');
  }
  return keys.length > 0 ? [...new Set(keys)].sort() : undefined;
}
