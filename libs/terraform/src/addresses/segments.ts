import type { LedgerError } from '#core';
import {
  dottedIndexRemedy,
  parseTraversal,
  syntaxError,
  type Syntax,
  type TraversalKey,
} from '../traversal.js';

const MAX_MODULE_DEPTH = 100;

export type ResourceMode = 'managed' | 'data';

/** A name and the key that follows it. */
export interface Segment {
  readonly name: string;
  readonly key?: TraversalKey;
}

export interface ResourceSegment extends Segment {
  readonly mode: ResourceMode;
  readonly type: string;
}

/** Takes an address apart from left to right. */
export class SegmentReader {
  private readonly segments: Segment[] = [];
  private readonly indexRemedy: string | undefined;
  private position = 0;

  constructor(
    private readonly text: string,
    private readonly syntax: Syntax,
  ) {
    const steps = parseTraversal(text, syntax);
    this.indexRemedy = dottedIndexRemedy(steps);
    for (const step of steps) {
      if ('name' in step) {
        this.segments.push(step);
        continue;
      }
      const last = this.segments.pop();
      if (!last || last.key !== undefined) throw this.error('a key must follow a name');
      // The engine normalises keys, and macOS hands over file names decomposed.
      const key = typeof step.key === 'string' ? step.key.normalize('NFC') : step.key;
      this.segments.push({ name: last.name, key });
    }
  }

  get remaining(): number {
    return this.segments.length - this.position;
  }

  error(cause: string, remedy?: string): LedgerError {
    return syntaxError(this.syntax, this.text, cause, remedy ?? this.indexRemedy);
  }

  next(expected: string): Segment {
    const segment = this.segments[this.position++];
    if (!segment) throw this.error(`${expected} is missing`);
    return segment;
  }

  modules(): Segment[] {
    const modules: Segment[] = [];
    while (this.skip('module')) modules.push(this.next('the name of the module'));
    if (modules.length > MAX_MODULE_DEPTH) throw this.error(`it has more than ${MAX_MODULE_DEPTH} modules`);
    return modules;
  }

  resource(): ResourceSegment {
    if (this.remaining > 2 && this.skip('ephemeral')) {
      throw this.error('ephemeral resources are never kept in state', 'Name a resource or a data source.');
    }
    const mode = this.skip('data') ? 'data' : 'managed';
    if (mode === 'managed' && this.remaining > 2) this.skip('resource');
    const type = this.next('the resource type');
    if (type.key !== undefined) throw this.error('a key must follow the name, not the type');
    return { mode, type: type.name, ...this.next('the name after the resource type') };
  }

  end(): void {
    const extra = this.segments[this.position];
    if (extra) throw this.error(`.${extra.name} is unexpected`);
  }

  private skip(keyword: string): boolean {
    const segment = this.segments[this.position];
    if (segment?.name !== keyword || segment.key !== undefined) return false;
    this.position++;
    return true;
  }
}
