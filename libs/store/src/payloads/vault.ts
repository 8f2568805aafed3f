import { createHmac } from 'node:crypto';
import { parseJson, stringifyJson, type InlineRef, type KeyId, type PackedRef, type PayloadRef } from '#core';
import { decrypt, encrypt } from './cipher.js';
import { PACK_BYTES } from './compression.js';
import { payloadDamaged } from './errors.js';
import type { Keyring, StateKeys } from './keyring.js';
import type { PackStore } from './pack-store.js';

const MAX_INLINE_BYTES = 1024;

function* slices(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += PACK_BYTES)
    yield bytes.subarray(start, start + PACK_BYTES);
}

/** Everything that is encrypted or fingerprinted with one state's keys. */
export class Vault {
  constructor(
    readonly id: KeyId,
    private readonly keys: StateKeys,
    private readonly packs: PackStore,
  ) {}

  /** Equal for equal content, and useless for guessing it without the key. */
  fingerprint(content: string | Buffer): string {
    return createHmac('sha256', this.keys.fingerprint).update(content).digest().toString('base64url', 0, 16);
  }

  /** Encrypts without storing. */
  seal(bytes: Buffer): InlineRef {
    return { key: this.id, inline: encrypt(this.keys.data, `${this.id}/inline`, bytes).toString('base64') };
  }

  open({ inline }: InlineRef): Buffer {
    const bytes = decrypt(this.keys.data, `${this.id}/inline`, Buffer.from(inline, 'base64'));
    if (!bytes) throw payloadDamaged(this.id, 'An inline payload');
    return bytes;
  }

  /** Stores bytes of any size, for an event to refer to. */
  async put(bytes: Buffer): Promise<PayloadRef> {
    return bytes.length <= MAX_INLINE_BYTES ? this.seal(bytes) : this.putPacked(bytes);
  }

  putJson(value: unknown): Promise<PayloadRef> {
    return this.put(Buffer.from(stringifyJson(value)));
  }

  async putPacked(bytes: Buffer): Promise<PackedRef> {
    return { key: this.id, packs: await this.writePacks(slices(bytes)) };
  }

  async get(ref: PayloadRef): Promise<Buffer> {
    if ('inline' in ref) return this.open(ref);
    const packs: Buffer[] = [];
    for (const number of ref.packs) packs.push(await this.readPack(number));
    return Buffer.concat(packs);
  }

  async getJson<Value>(ref: PayloadRef): Promise<Value> {
    return parseJson((await this.get(ref)).toString()) as Value;
  }

  writePacks(packs: Iterable<Buffer>): Promise<number[]> {
    return this.packs.write(this.id, this.keys.data, packs);
  }

  readPack(number: number): Promise<Buffer> {
    return this.packs.read(this.id, this.keys.data, number);
  }
}

export class Vaults {
  constructor(
    private readonly keyring: Keyring,
    private readonly packs: PackStore,
  ) {}

  async forReading(id: KeyId): Promise<Vault> {
    return new Vault(id, await this.keyring.find(id), this.packs);
  }

  async forWriting(id: KeyId): Promise<Vault> {
    return new Vault(id, await this.keyring.ensure(id), this.packs);
  }

  async get(ref: PayloadRef): Promise<Buffer> {
    return (await this.forReading(ref.key)).get(ref);
  }

  async getJson<Value>(ref: PayloadRef): Promise<Value> {
    return (await this.forReading(ref.key)).getJson(ref);
  }
}
