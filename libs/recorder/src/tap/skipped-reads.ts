import { hash } from 'node:crypto';
import { Semaphore } from 'async-mutex';
import {
  canonicalJson,
  childType,
  decodeIdentity,
  FIELDS,
  hasErrors,
  isPluginObject,
  ProtoMessage,
  readDiagnostics,
  toStateJson,
  Typed,
  type PluginValue,
  type ValueType,
} from '#terraform';
import { priorKey } from './attribution/by-content.js';
import { ifReadable, type Call, type Interceptor, type Next } from './call.js';
import { READ_TIMEOUT_MS } from './read-back.js';
import { within } from './waits.js';

const { request: ASKED, response: ANSWERED } = FIELDS.ReadResource;

/** A read that was answered from the state. */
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
  /** Real answers, by the provider's configuration and the request. */
  readonly answers: Map<string, ProtoMessage>;
}

/** Equal for two values that the engine takes for the same, whatever the order of their sets. */
function textOf(value: PluginValue, type: ValueType = 'dynamic'): string {
  if (value instanceof Typed) return JSON.stringify(value.type) + textOf(value.value, value.type);
  if (Array.isArray(value)) {
    const items = value.map((item, index) => textOf(item, childType(type, index)));
    return `[${(type[0] === 'set' ? items.sort() : items).join()}]`;
  }
  if (!isPluginObject(value)) return canonicalJson(toStateJson(value));
  const members = Object.entries(value).map(
    ([name, item]) => JSON.stringify(name) + textOf(item, childType(type, name)),
  );
  return `{${members.sort().join()}}`;
}

/** Whether a real answer gives the engine just what the state did. */
function isAsStored(call: Call, response: ProtoMessage): boolean {
  const { request, schema, origin } = call;
  const identity = origin.providerSchema.find('identity', call.type ?? '');
  const identityIn = (message: ProtoMessage): string | undefined =>
    identity && textOf(decodeIdentity(message, identity), identity.type);
  return (
    readDiagnostics(call.method, response).length === 0 &&
    textOf(call.requestValue('currentState'), schema?.type) ===
      textOf(call.responseValue(response, 'newState'), schema?.type) &&
    identityIn(request.message(ASKED.currentIdentity)) ===
      identityIn(response.message(ANSWERED.newIdentity)) &&
    Buffer.from(request.bytes(ASKED.private) ?? []).equals(
      response.bytes(ANSWERED.private) ?? Buffer.alloc(0),
    )
  );
}

/** In one pass of a quick plan: answers the engine's reads from the state, and later makes those that the plan needs. */
export class SkippedReads {
  private readonly skipped = new Set<Skipped>();
  private readonly configurations = new Map<number, string>();

  constructor(
    private readonly memory: ReadMemory,
    private readonly maySkip: (call: Call) => Promise<boolean>,
  ) {}

  /** The contents of the objects that are still unread. */
  get keys(): Set<string> {
    return new Set([...this.skipped].map(({ key }) => key));
  }

  /** Comes after attribution and before the recorder, which so records real reads only. */
  readonly intercept: Interceptor = async (call, next) => {
    const { method, request, origin } = call;
    if (method === 'ConfigureProvider')
      this.configurations.set(origin.connection, hash('sha256', request.encode()));
    if (method !== 'ReadResource') return next(call);

    const key = priorKey(call);
    if (key !== undefined && !this.memory.needed.has(key) && (await this.maySkip(call))) {
      // A copy of the request, so that its decoded values need not be kept.
      this.skipped.add({ call: call.withRequest(ProtoMessage.parse(request.encode())), next, key });
      return ProtoMessage.of({
        [ANSWERED.newState]: request.bytes(ASKED.currentState),
        [ANSWERED.private]: request.bytes(ASKED.private),
        [ANSWERED.newIdentity]: request.bytes(ASKED.currentIdentity),
      });
    }
    const response = this.memory.answers.get(this.digestOf(call)) ?? (await next(call));
    if (!hasErrors(method, response)) this.memory.answers.set(this.digestOf(call), response);
    return response;
  };

  /** Has every later pass read the skipped objects that `isNeeded` picks. */
  expect(isNeeded: (key: string) => boolean): void {
    for (const { key } of this.skipped) if (isNeeded(key)) this.memory.needed.add(key);
  }

  /**
   * Reads the skipped objects that `isNeeded` picks, and resolves with the first that is not as the state has it. Such
   * an answer is not kept, and nor is a failure: the engine has closed its ephemeral resources, which the provider may need.
   */
  async verify(
    isNeeded: (key: string) => boolean,
    { parallelism, stop }: { readonly parallelism: number; readonly stop: AbortSignal },
  ): Promise<Call | undefined> {
    this.expect(isNeeded);
    const needed = [...this.skipped].filter(({ key }) => this.memory.needed.has(key));
    const slots = new Semaphore(parallelism);
    let stale: Call | undefined;
    const read = async (skipped: Skipped): Promise<void> => {
      const { call, next } = skipped;
      if (stale || stop.aborted) return;
      const answered = next(call.withTarget({ ...call.target, operation: 'verify' }));
      const response =
        (await within(answered, READ_TIMEOUT_MS, stop)) && (await answered.catch(() => undefined));
      if (response && ifReadable(() => isAsStored(call, response))) {
        this.memory.answers.set(this.digestOf(call), response);
        this.skipped.delete(skipped);
      } else stale ??= call;
    };
    await Promise.all(needed.map((each) => slots.runExclusive(() => read(each))));
    return stale;
  }

  private digestOf({ origin, request }: Call): string {
    return `${origin.provider} ${this.configurations.get(origin.connection)} ${hash('sha256', request.encode())}`;
  }
}
