import { ANY, binaryEvent, jsonEvent, NO_STREAM, type RecordedEvent } from '@eventstore/db-client';
import { retryingConflicts } from '../conflicts.js';
import { wrongRevision } from '../errors.js';
import type { KeyringStore } from '../port.js';
import type { EventStoreDbConnection } from './connection.js';

const KEY_STORED = 'KeyStored';
const KEY_DESTROYED = 'KeyDestroyed';
const MAX_PUT_ATTEMPTS = 20;

/**
 * Each key is a stream that keeps only its last event, so a scavenge erases replaced and destroyed values.
 * One more stream lists every name that was ever used.
 */
export class EventStoreDbKeyring implements KeyringStore {
  private readonly namesStream: string;

  constructor(
    private readonly connection: EventStoreDbConnection,
    private readonly namespace: string,
  ) {
    this.namesStream = `${namespace}-keys`;
  }

  async get(name: string): Promise<Buffer | undefined> {
    return valueOf(await this.last(name));
  }

  putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    return retryingConflicts(this.streamOf(name), MAX_PUT_ATTEMPTS, async () => {
      const last = await this.last(name);
      const existing = valueOf(last);
      if (existing) return existing;
      if (!last) await this.register(name);
      if (await this.write(name, last, value)) return value;
      throw wrongRevision(this.streamOf(name), Number(last?.revision ?? -1));
    });
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const last = await this.last(name);
    return valueOf(last)?.equals(expected) === true && this.write(name, last, value);
  }

  async destroy(name: string): Promise<void> {
    if (!(await this.get(name))) return;
    await this.connection.append(this.streamOf(name), ANY, [
      binaryEvent({ type: KEY_DESTROYED, data: Buffer.alloc(0) }),
    ]);
  }

  async names(): Promise<string[]> {
    const registered = new Set<string>();
    for await (const { data } of this.connection.readStream(this.namesStream, {})) {
      registered.add((data as { name: string }).name);
    }
    const names: string[] = [];
    for (const name of registered) if (await this.get(name)) names.push(name);
    return names;
  }

  /** Comes before the first value, so that a crash cannot leave a key that a backup would miss. */
  private async register(name: string): Promise<void> {
    const keepOnlyLast = jsonEvent({ type: '$metadata', data: { $maxCount: 1 } });
    await this.connection.append(`$$${this.streamOf(name)}`, ANY, [keepOnlyLast]);
    await this.connection.append(this.namesStream, ANY, [jsonEvent({ type: 'KeyNamed', data: { name } })]);
  }

  private last(name: string): Promise<RecordedEvent | undefined> {
    return this.connection.last(this.streamOf(name));
  }

  private write(name: string, last: RecordedEvent | undefined, data: Buffer): Promise<boolean> {
    return this.connection.append(this.streamOf(name), last?.revision ?? NO_STREAM, [
      binaryEvent({ type: KEY_STORED, data }),
    ]);
  }

  private streamOf(name: string): string {
    return `${this.namespace}-key-${name}`;
  }
}

function valueOf(event: RecordedEvent | undefined): Buffer | undefined {
  return event?.type === KEY_STORED ? Buffer.from(event.data as Uint8Array) : undefined;
}
