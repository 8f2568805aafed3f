import { createHmac } from 'node:crypto';
import {
  parseJson,
  stringifyJson,
  type InlineRef,
  type KeyId,
  type PackedRef,
  type PayloadRef,
  type SharedRef,
} from '#core';
import type { Part } from '#terraform';
import { breathing } from '../breathing.js';
import { decrypt, encrypt } from './cipher.js';
import { compressTightly, PACK_BYTES } from './compression.js';
import { payloadDamaged } from './errors.js';
import type { Keyring, StateKeys } from './keyring.js';
import type { PackStore } from './pack-store.js';
import { PartStore } from './parts/part-store.js';
import { decodeRecipe, encodeRecipe } from './parts/recipe.js';

const MAX_INLINE_BYTES = 1024;

/** A run has several payloads, and past this they would not all fit the blocks that are shared. */
const MAX_SHARED_BYTES = 16 * 1024 * 1024;
/** Several times what a plan of that size has. */
const MAX_PARTS = 200_000;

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
    private readonly parts: PartStore,
  ) {}

  /** Equal for equal content, and useless for guessing it without the key. */
  fingerprint(content: string | Buffer): string {
    return createHmac('sha256', this.keys.fingerprint).update(content).digest().toString('base64url', 0, 16);
  }

  /** The fingerprint of the chunks when joined, for content that takes long. */
  async fingerprintAll(chunks: readonly Buffer[]): Promise<string> {
    const hmac = createHmac('sha256', this.keys.fingerprint);
    const breathe = breathing();
    for (const slice of chunks.flatMap((chunk) => [...slices(chunk)])) {
      hmac.update(slice);
      await breathe();
    }
    return hmac.digest().toString('base64url', 0, 16);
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

  /**
   * Stores the parts as one payload, and of their bytes only those that no recent payload has. `size` is about their
   * sum. Stores nothing, and returns undefined, if they are too large or too many.
   */
  async putShared(cut: Iterable<Part>, size: number): Promise<SharedRef | undefined> {
    if (size > MAX_SHARED_BYTES) return undefined;
    const parts: Part[] = [];
    const breathe = breathing();
    for (const part of cut) {
      if (parts.push(part) > MAX_PARTS) return undefined;
      const pause = breathe();
      if (pause) await pause;
    }
    const recipe = encodeRecipe(await this.parts.write(this.id, this.keys.data, parts));
    return {
      key: this.id,
      recipe: await this.packs.write(this.id, this.keys.data, slices(recipe), compressTightly),
    };
  }

  async get(ref: PayloadRef): Promise<Buffer> {
    if ('inline' in ref) return this.open(ref);
    if ('recipe' in ref) {
      const recipe = decodeRecipe(await this.get({ key: ref.key, packs: ref.recipe }));
      if (!recipe) throw payloadDamaged(this.id, `The recipe at pack ${ref.recipe.join()}`);
      return this.parts.read(this.id, this.keys.data, recipe);
    }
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

  writePacksTogether(make: (first: number) => Buffer[]): Promise<number> {
    return this.packs.writeTogether(this.id, this.keys.data, make);
  }

  readPack(number: number): Promise<Buffer> {
    return this.packs.read(this.id, this.keys.data, number);
  }
}

export class Vaults {
  private readonly parts: PartStore;

  constructor(
    private readonly keyring: Keyring,
    private readonly packs: PackStore,
  ) {
    this.parts = new PartStore(packs);
  }

  async forReading(id: KeyId): Promise<Vault> {
    return new Vault(id, await this.keyring.find(id), this.packs, this.parts);
  }

  async forWriting(id: KeyId): Promise<Vault> {
    return new Vault(id, await this.keyring.ensure(id), this.packs, this.parts);
  }

  async get(ref: PayloadRef): Promise<Buffer> {
    return (await this.forReading(ref.key)).get(ref);
  }

  async getJson<Value>(ref: PayloadRef): Promise<Value> {
    return (await this.forReading(ref.key)).getJson(ref);
  }
}
