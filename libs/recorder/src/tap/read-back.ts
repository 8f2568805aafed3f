import { Semaphore } from 'async-mutex';
import type { Clock } from '#core';
import { isObjectChange, PlannedRun } from '#recording';
import {
  encodeIdentity,
  encodeValue,
  FIELDS,
  fromStateJson,
  hasErrors,
  isNullValue,
  parseAddress,
  ProtoMessage,
  withoutKeys,
  type DraftObject,
} from '#terraform';
import { Call, ifReadable, type Interceptor, type Next } from './call.js';
import { within } from './waits.js';

/** A provider that is throttled retries for many minutes. */
export const READ_TIMEOUT_MS = 60_000;
/** For the reads before one provider's changes, and again for those after the apply. What is left stays unread. */
const MAX_DURATION_MS = 600_000;

const AS_OURS = { operation: 'read-back' } as const;

export interface ReadBackOptions {
  readonly plan: PlannedRun;
  /** The addresses that the plan changes. */
  readonly changed: readonly string[];
  /** The plan's refresh is too old, or absent, to tell what the objects were like when the apply began. */
  readonly readsBefore: boolean;
  readonly parallelism: number;
  readonly stop: AbortSignal;
  readonly clock: Clock;
  readonly onReadBefore: (connection: number) => void;
}

/** A configured provider, known by the first change that the engine sent it. */
interface Instance {
  readonly first: Call;
  readonly next: Next;
}

interface Read {
  readonly call: Call;
  readonly next: Next;
}

/**
 * Reads what an apply changed, and what those objects depend on, so that its side effects are not taken for drift.
 * The reads go to the providers that the engine configured, through the recorder and the rules.
 */
export class ReadBack {
  /** By the provider's address, as a state names it. */
  private readonly instances = new Map<string, Instance>();
  private readonly readings = new Map<number, Promise<void>>();
  private readonly readBefore = new Set<string>();
  private readonly announced = new Set<string>();
  private readonly slots: Semaphore;
  private readonly attempted = new Set<string>();
  private readonly deleted = new Set<string>();
  private readonly written = new Map<string, Read>();

  constructor(private readonly options: ReadBackOptions) {
    this.slots = new Semaphore(options.parallelism);
  }

  /** The engine has begun to change an object, whether or not through the tap. */
  announce(address: string): void {
    this.announced.add(address);
  }

  /** Comes after attribution. */
  readonly intercept: Interceptor = async (call, next) => {
    const { address, deposed } = call.target;
    if (!isObjectChange(call.operation) || address === undefined) return next(call);
    await this.beforeFirstChange({ first: call, next }, this.options.plan.change(address, deposed)?.provider);
    this.attempted.add(address);
    const response = await next(call);
    if (call.operation === 'delete') {
      if (deposed === undefined && !hasErrors(call.method, response)) this.deleted.add(address);
    } else if (!isNullValue(response.message(FIELDS.ApplyResourceChange.response.newState))) {
      const { origin, request } = call.readBack(response);
      if (call.operation === 'create' || this.hasStartingPoint(address))
        this.written.set(address, {
          call: new Call(origin, 'ReadResource', request, { address, ...AS_OURS }),
          next,
        });
    }
    return response;
  };

  get hasWork(): boolean {
    return this.attempted.size > 0;
  }

  /** Resolves with how many objects could not be read. */
  async afterwards(): Promise<number> {
    const others = this.withDependencies([...this.attempted]).filter(
      (address) => !this.written.has(address) && !this.deleted.has(address) && this.hasStartingPoint(address),
    );
    const reads = [
      ...this.written.values(),
      ...others.flatMap((address) => this.readOfStored(address) ?? []),
    ];
    return reads.length - (await this.send(reads)).length;
  }

  /** A change can be credited to the run only if the object was seen just before it. */
  private hasStartingPoint(address: string): boolean {
    return !this.options.readsBefore || this.readBefore.has(address);
  }

  private beforeFirstChange(instance: Instance, provider: string | undefined): Promise<void> {
    const { connection } = instance.first.origin;
    const reading = this.readings.get(connection) ?? this.readBeforeChanges(instance, provider);
    this.readings.set(connection, reading);
    return reading;
  }

  private async readBeforeChanges(instance: Instance, provider: string | undefined): Promise<void> {
    const { plan, changed, readsBefore, onReadBefore } = this.options;
    if (provider === undefined) return;
    this.instances.set(provider, instance);
    if (!readsBefore) return;
    // It is too late for what a change through another provider, or a provisioner, may already have touched.
    const touched = new Set(
      this.withDependencies(
        [...this.announced].filter((address) => plan.change(address)?.provider !== provider),
      ),
    );
    const reads = this.withDependencies(changed)
      .filter((address) => !touched.has(address))
      .filter((address) => plan.prior.find(address)?.provider === provider && !plan.change(address)?.deletes)
      .flatMap((address) => this.readOfStored(address) ?? []);
    for (const address of await this.send(reads)) this.readBefore.add(address);
    if (reads.length > 0) onReadBefore(instance.first.origin.connection);
  }

  /** A state names dependencies without keys, so all their instances count. */
  private withDependencies(addresses: readonly string[]): string[] {
    const { plan } = this.options;
    const needed = new Set(addresses.flatMap((address) => plan.dependenciesOf(address)));
    return [
      ...new Set([
        ...addresses,
        ...plan.prior.addresses().filter((address) => needed.has(withoutKeys(address))),
      ]),
    ];
  }

  /** Undefined for a data source, and where the apply has changed nothing with the object's provider. */
  private readOfStored(address: string): Read | undefined {
    const stored = this.options.plan.prior.find(address);
    const instance = stored && this.instances.get(stored.provider);
    const { mode, type } = parseAddress(address);
    const request =
      instance && mode === 'managed' && ifReadable(() => readRequest(instance.first, type, stored));
    if (!request) return undefined;
    return {
      call: new Call(instance.first.origin, 'ReadResource', request, { address, ...AS_OURS }),
      next: instance.next,
    };
  }

  /** Resolves with the addresses that were read. A read that fails is recorded, and stops nothing. */
  private async send(reads: readonly Read[]): Promise<string[]> {
    const { stop, clock } = this.options;
    const deadline = clock().getTime() + MAX_DURATION_MS;
    const read: string[] = [];
    const one = async ({ call, next }: Read): Promise<void> => {
      if (stop.aborted || clock().getTime() > deadline) return;
      const answered = next(call).then(
        (response) => hasErrors(call.method, response) || read.push(call.target.address ?? ''),
      );
      await within(answered, READ_TIMEOUT_MS, stop);
    };
    await Promise.all(reads.map((each) => this.slots.runExclusive(() => one(each))));
    return read;
  }
}

function readRequest(
  { origin, request }: Call,
  type: string,
  { instance }: DraftObject,
): ProtoMessage | undefined {
  const schema = origin.providerSchema.find('resource', type);
  const identitySchema = origin.providerSchema.find('identity', type);
  if (!schema || instance.schema_version !== schema.version) return undefined;
  const fields = FIELDS.ReadResource.request;
  return ProtoMessage.of({
    [fields.typeName]: type,
    [fields.currentState]: encodeValue(fromStateJson(instance.attributes ?? null, schema.type)),
    [fields.private]:
      typeof instance.private === 'string' ? Buffer.from(instance.private, 'base64') : undefined,
    [fields.providerMeta]: request.bytes(FIELDS.ApplyResourceChange.request.providerMeta),
    [fields.currentIdentity]:
      identitySchema && encodeIdentity(fromStateJson(instance.identity ?? null, identitySchema.type)),
  });
}
