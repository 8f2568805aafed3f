import { LedgerError } from '#core';
import { parseModulePath, printAddress, type Address, type ModuleStep } from '../addresses/address.js';
import { JsonCursor, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from '../json-cursor.js';
import { isName } from '../traversal.js';
import type { OutputEntry } from './scanned-state.js';

const NULL_START = 0x6e;

/** Valid JSON, perhaps, but not what a state holds at this place. */
export class ShapeFault extends Error {
  constructor(
    problem: string,
    readonly offset: number,
  ) {
    super(problem);
  }
}

/** Reads the parts of a state. Like the engine, it takes null for an empty value of any type. */
export class StateCursor extends JsonCursor {
  private readonly modules = new Map<string, ModuleStep[]>();

  object(what: string, read: (key: string) => void): void {
    for (const key of this.keysOf(what)) read(key);
  }

  keysOf(what: string): Iterable<string> {
    return this.isAt(OPEN_OBJECT, what, 'an object') ? this.members() : [];
  }

  itemsOf(what: string): Iterable<number> {
    return this.isAt(OPEN_ARRAY, what, 'a list') ? this.items() : [];
  }

  list(what: string, read: () => void): void {
    if (this.isAt(OPEN_ARRAY, what, 'a list')) this.readItems(read);
  }

  /** Undefined when empty. */
  text(what: string): string | undefined {
    return (this.isAt(QUOTE, what, 'a string') && this.readString()) || undefined;
  }

  outputs(): OutputEntry[] {
    const outputs = new Map<string, OutputEntry>();
    this.object('"outputs"', (name) => {
      const start = this.offset;
      if (outputs.has(name)) throw new ShapeFault('An output appears twice', start);
      this.skipValue();
      outputs.set(name, { name, start, end: this.offset });
    });
    return [...outputs.values()];
  }

  /** Undefined unless the parts make an address that reads back as itself. */
  resourceAddress(parts: Partial<Record<'module' | 'mode' | 'type' | 'name', string>>): string | undefined {
    const { mode, type = '', name = '' } = parts;
    const module = this.modulePath(parts.module ?? '');
    if (!module || (mode !== 'managed' && mode !== 'data') || !isName(type) || !isName(name))
      return undefined;
    if (mode === 'managed' && (type === 'module' || type === 'data')) return undefined;
    return printAddress({ module, mode, type, name } satisfies Address);
  }

  private modulePath(text: string): ModuleStep[] | undefined {
    try {
      if (!this.modules.has(text)) this.modules.set(text, parseModulePath(text));
    } catch (error) {
      if (!(error instanceof LedgerError)) throw error;
    }
    return this.modules.get(text);
  }

  private isAt(first: number, what: string, expected: string): boolean {
    const byte = this.peek();
    if (byte === first) return true;
    if (byte !== NULL_START) throw new ShapeFault(`${what} is not ${expected}`, this.offset);
    this.skipValue();
    return false;
  }
}
