import { hash } from 'node:crypto';
import { Semaphore } from 'async-mutex';
import { hasErrors, hasMark, ProtoMessage, readDiagnostics } from '#terraform';
import { priorKey } from './attribution/by-content.js';
import type { Call, Interceptor, Next } from './call.js';
import { READ_TIMEOUT_MS } from './read-back.js';
import { isAsStored, keepsObject, readBefore, storedRead, storedUpgrade } from './stored-answers.js';
import { within } from './waits.js';

/** A priority among the calls that wait for a slot. */
const ENGINE_FIRST = 1;

/** An upgrade or a read that was answered from the state. */
interface Skipped {
  readonly call: Call;
  readonly next: Next;
  /** Of the object's content, by which the plan's own state tells its address. */
  readonly key: string;
  /** Once the provider is asked after all. */
  checked?: Promise<void>;
}

/** What the passes of one quick plan have learned. */
export interface ReadMemory {
  /** The contents of the objects that a plan has rested on. They are not skipped again. */
  readonly needed: Set<string>;
  /** Real answers to reads, by the provider's configuration and the object. */
  readonly answers: Map<string, ProtoMessage>;
}

export interface SkipOptions {
  readonly memory: ReadMemory;
  readonly maySkip: (upgrade: Call) => boolean;
  /** False under `-refresh=false`, which spares the engine a call for each object when all may be skipped. */
  readonly engineReads: boolean;
  readonly parallelism: number;
  readonly stop: AbortSignal;
}

/**
 * In one pass of a quick plan: answers from the state when the engine loads and reads an object, and later asks the
 * provider about those that the plan needs.
 */
export class SkippedReads {
  private readonly skipped = new Set<Skipped>();
  private readonly loadedFromState = new Set<string | undefined>();
  /** The objects for which there is, or was, a read to make up for. */
  private readonly withRead = new Set<string>();
  /** Those that should have been read, and that the engine never came to. */
  private readonly missed = new Set<string>();
  private readonly changing = new Set<string>();
  private readonly configurations = new Map<number, string>();
  /** Whether a provider's plan leaves its object as it is. */
  private readonly kept = new WeakMap<ProtoMessage, boolean>();
  /** Shared with the engine's own calls, so that our reads beside them keep to `-parallelism`. */
  private readonly slots: Semaphore;
  private readonly memory: ReadMemory;
  /** The first object whose answer is not the state's. */
  private stale: string | undefined;

  constructor(private readonly options: SkipOptions) {
    this.memory = options.memory;
    this.slots = new Semaphore(options.parallelism);
  }

  /** The contents of the objects that are still unread. */
  get keys(): Set<string> {
    return new Set([...this.missed, ...[...this.skipped].map(({ key }) => key)]);
  }

  /** Comes first, so that only real calls are attributed and recorded. */
  readonly intercept: Interceptor = async (call, next) => {
    const { method, request, origin } = call;
    if (method === 'ConfigureProvider')
      this.configurations.set(origin.connection, hash('sha256', request.encode()));
    if (method === 'UpgradeResourceState') return this.upgrade(call, next);
    if (method === 'ReadResource') return this.read(call, next);
    if (this.options.engineReads) return next(call);
    if (method === 'MoveResourceState') this.missed.add('');
    if (method === 'PlanResourceChange') return this.plan(call, next);
    return method === 'ReadDataSource'
      ? this.slots.runExclusive(() => next(call), 1, ENGINE_FIRST)
      : next(call);
  };

  /** Whether a call tells nothing but that a block is valid, or that an unread object stays as it is. */
  readonly isRoutine = (call: Call, response: ProtoMessage): boolean => {
    const { method, schema } = call;
    if (readDiagnostics(method, response).length > 0) return false;
    if (method !== 'PlanResourceChange') return method === 'ValidateResourceConfig';
    // Only its record tells that a write-only value has changed.
    if (!schema || hasMark(schema, 'writeOnly') || !this.loadedFromState.has(priorKey(call))) return false;
    return this.isKept(call, response);
  };

  /** Has every later pass read the skipped objects that `isNeeded` picks. */
  expect(isNeeded: (key: string) => boolean): void {
    for (const key of [...this.changing, ...[...this.keys].filter(isNeeded)]) this.memory.needed.add(key);
  }

  /**
   * Makes the skipped calls that `isNeeded` picks, and resolves with the key of the first whose answer is not the state's. Such an
   * answer is not kept, and nor is a failure: the engine has closed its ephemeral resources, which the provider may need.
   */
  async verify(isNeeded: (key: string) => boolean): Promise<string | undefined> {
    this.expect(isNeeded);
    const needed = [...this.skipped].filter(({ key }) => this.memory.needed.has(key));
    // A provider need not plan a destroy, and only a plan has all that a read takes.
    const [unreadable] = [
      ...this.missed,
      ...needed.map(({ key }) => key).filter((key) => !this.withRead.has(key)),
    ];
    this.stale ??= unreadable;
    await Promise.all(needed.map((each) => this.check(each)));
    return this.stale;
  }

  private check(skipped: Skipped): Promise<void> {
    const { call, next, key } = skipped;
    const { stop } = this.options;
    return (skipped.checked ??= this.slots.runExclusive(async () => {
      if (this.stale !== undefined || stop.aborted) return;
      const answered = next(call.method === 'ReadResource' ? call.withTarget({ operation: 'verify' }) : call);
      const response =
        (await within(answered, READ_TIMEOUT_MS, stop)) && (await answered.catch(() => undefined));
      if (response && isAsStored(call, response)) {
        this.remember(call, response);
        this.skipped.delete(skipped);
      } else this.stale ??= key;
    }));
  }

  /** An object that is to change will be needed, so it is read while the engine plans the others. */
  private async plan(call: Call, next: Next): Promise<ProtoMessage> {
    const key = priorKey(call);
    const read = key !== undefined && this.loadedFromState.has(key) && this.skip(readBefore(call), next, key);
    const response = await this.slots.runExclusive(() => next(call), 1, ENGINE_FIRST);
    if (read && !this.isKept(call, response)) {
      this.changing.add(read.key);
      void this.check(read);
    }
    return response;
  }

  private isKept(call: Call, response: ProtoMessage): boolean {
    const kept = this.kept.get(response) ?? keepsObject(call, response);
    this.kept.set(response, kept);
    return kept;
  }

  private async upgrade(call: Call, next: Next): Promise<ProtoMessage> {
    const key = priorKey(call) ?? '';
    const stored = !this.memory.needed.has(key) && this.options.maySkip(call) && storedUpgrade(call);
    if (!stored && !this.options.engineReads) this.missed.add(key);
    if (!stored) return next(call);
    this.loadedFromState.add(key);
    this.skip(call, next, key);
    return stored;
  }

  private async read(call: Call, next: Next): Promise<ProtoMessage> {
    const key = priorKey(call);
    if (key !== undefined && this.loadedFromState.has(key)) {
      this.skip(call, next, key);
      return storedRead(call);
    }
    const response = this.memory.answers.get(this.digestOf(call)) ?? (await next(call));
    if (!hasErrors(call.method, response)) this.remember(call, response);
    return response;
  }

  private skip(call: Call, next: Next, key: string): Skipped {
    if (call.method === 'ReadResource') this.withRead.add(key);
    // A copy of the request, so that its decoded values need not be kept.
    const skipped = { call: call.withRequest(ProtoMessage.parse(call.request.encode())), next, key };
    this.skipped.add(skipped);
    return skipped;
  }

  private remember(call: Call, response: ProtoMessage): void {
    if (call.method === 'ReadResource') this.memory.answers.set(this.digestOf(call), response);
  }

  /** By the object that is asked about, which is all that the engine's request and ours have in common. */
  private digestOf(read: Call): string {
    const configuration = this.configurations.get(read.origin.connection);
    return `${read.type} ${configuration} ${hash('sha256', storedRead(read).encode())}`;
  }
}
