import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Semaphore } from 'async-mutex';
import { FIELDS, hasErrors, hasMark, ProtoMessage, readDiagnostics } from '#terraform';
import { priorKey } from './attribution/by-content.js';
import { ifReadable, type Call, type Interceptor, type Next } from './call.js';
import { READ_TIMEOUT_MS } from './read-back.js';
import { isAsStored, readBefore, storedRead, storedUpgrade } from './stored-answers.js';
import { within } from './waits.js';

/** An upgrade or a read that was answered from the state. */
interface Skipped {
  readonly call: Call;
  readonly next: Next;
  /** Of the object's content, by which the plan's own state tells its address. */
  readonly key: string;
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
  private readonly configurations = new Map<number, string>();
  private readonly memory: ReadMemory;

  constructor(private readonly options: SkipOptions) {
    this.memory = options.memory;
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
    if (!this.options.engineReads) {
      if (method === 'MoveResourceState') this.missed.add('');
      const key = method === 'PlanResourceChange' ? priorKey(call) : undefined;
      if (key !== undefined && this.loadedFromState.has(key)) this.skip(readBefore(call), next, key);
    }
    return next(call);
  };

  /** Whether a call tells nothing but that a block is valid, or that an unread object stays as it is. */
  readonly isRoutine = (call: Call, response: ProtoMessage): boolean => {
    const { method, schema } = call;
    if (readDiagnostics(method, response).length > 0) return false;
    if (method !== 'PlanResourceChange') return method === 'ValidateResourceConfig';
    // Only its record tells that a write-only value has changed.
    if (!schema || hasMark(schema, 'writeOnly') || !this.loadedFromState.has(priorKey(call))) return false;
    const { request: asked, response: answered } = FIELDS.PlanResourceChange;
    const planned = response.bytes(answered.plannedState);
    if (planned && call.request.bytes(asked.priorState)?.equals(planned)) return true;
    const isKept = (): boolean =>
      isDeepStrictEqual(call.requestValue('priorState'), call.responseValue(response, 'plannedState'));
    return ifReadable(isKept) ?? false;
  };

  /** Has every later pass read the skipped objects that `isNeeded` picks. */
  expect(isNeeded: (key: string) => boolean): void {
    for (const key of this.keys) if (isNeeded(key)) this.memory.needed.add(key);
  }

  /**
   * Makes the skipped calls that `isNeeded` picks, and resolves with the key of the first whose answer is not the state's. Such an
   * answer is not kept, and nor is a failure: the engine has closed its ephemeral resources, which the provider may need.
   */
  async verify(
    isNeeded: (key: string) => boolean,
    { parallelism, stop }: { readonly parallelism: number; readonly stop: AbortSignal },
  ): Promise<string | undefined> {
    this.expect(isNeeded);
    const needed = [...this.skipped].filter(({ key }) => this.memory.needed.has(key));
    // A provider need not plan a destroy, and only a plan has all that a read takes.
    const [unreadable] = [
      ...this.missed,
      ...needed.map(({ key }) => key).filter((key) => !this.withRead.has(key)),
    ];
    if (unreadable !== undefined) return unreadable;
    const slots = new Semaphore(parallelism);
    let stale: Skipped | undefined;
    const send = async (skipped: Skipped): Promise<void> => {
      const { call, next } = skipped;
      if (stale || stop.aborted) return;
      const answered = next(call.method === 'ReadResource' ? call.withTarget({ operation: 'verify' }) : call);
      const response =
        (await within(answered, READ_TIMEOUT_MS, stop)) && (await answered.catch(() => undefined));
      if (response && isAsStored(call, response)) {
        this.remember(call, response);
        this.skipped.delete(skipped);
      } else stale ??= skipped;
    };
    await Promise.all(needed.map((each) => slots.runExclusive(() => send(each))));
    return stale?.key;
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

  private skip(call: Call, next: Next, key: string): void {
    if (call.method === 'ReadResource') this.withRead.add(key);
    // A copy of the request, so that its decoded values need not be kept.
    this.skipped.add({ call: call.withRequest(ProtoMessage.parse(call.request.encode())), next, key });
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
