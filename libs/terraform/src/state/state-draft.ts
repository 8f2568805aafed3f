import { jsonNumber, LedgerError, type JsonObject } from '#core';
import { deposedKey, StoredObject, withTaint, type DraftObject } from './draft-object.js';
import { scanState } from './scan.js';
import type { ReadableState } from './scanned-state.js';
import { StateWriter } from './state-writer.js';

/** As deep as `parseJson` goes. */
const MAX_DEPTH = 1100;

/** The one way to edit a state: its objects by address, and its other top-level fields. */
export class StateDraft {
  private constructor(
    private readonly writer: StateWriter,
    private readonly objects: Map<string, readonly DraftObject[]>,
    private readonly changedFields: JsonObject,
  ) {}

  /** In format 3, only taints and top-level fields can be edited. */
  static of(state: ReadableState): StateDraft {
    const draft = new StateDraft(new StateWriter(state), new Map(), {});
    for (const entry of state.entries)
      draft.set(entry.address, [...draft.at(entry.address), new StoredObject(state, entry)]);
    return draft;
  }

  /** Refuses all but format 4. */
  static parse(bytes: Buffer): StateDraft {
    const state = scanState(bytes, { maxDepth: MAX_DEPTH });
    if (state.kind === 'readable' && state.formatVersion === 4) return StateDraft.of(state);
    throw new LedgerError(
      'conflict',
      'unrecoverable_state',
      'The state is encrypted, or is not of format 4.',
      {
        remedy: 'Import by hand what "tfledger run" lists, then use "tfledger recover --dismiss".',
      },
    );
  }

  /** Everything in the file but its resources. */
  get top(): JsonObject {
    return { ...this.writer.storedFields(), ...this.changedFields };
  }

  copy(top: JsonObject = {}): StateDraft {
    return new StateDraft(this.writer, new Map(this.objects), { ...this.changedFields, ...top });
  }

  addresses(): string[] {
    return [...this.objects.keys()];
  }

  /** The current object and the deposed ones. */
  at(address: string): readonly DraftObject[] {
    return this.objects.get(address) ?? [];
  }

  find(address: string, deposed?: string): DraftObject | undefined {
    return this.at(address).find((object) => deposedKey(object) === deposed);
  }

  set(address: string, objects: readonly DraftObject[]): void {
    if (objects.length > 0) this.objects.set(address, objects);
    else this.objects.delete(address);
  }

  /** Takes the place of the object with the same deposed key, or with none. */
  put(address: string, object: DraftObject): void {
    const others = this.at(address).filter((other) => deposedKey(other) !== deposedKey(object));
    const byKey = (a: DraftObject, b: DraftObject): number =>
      (deposedKey(a) ?? '') < (deposedKey(b) ?? '') ? -1 : 1;
    this.set(address, [...others, object].sort(byKey));
  }

  /** Only a current object can be tainted. */
  setTaint(address: string, tainted: boolean): void {
    const object = this.find(address);
    if (object) this.put(address, withTaint(object, tainted));
  }

  /** Only the bytes of what was edited change. */
  toBytes(): Buffer {
    return this.writer.write(this.changedFields, this.objects);
  }

  /** Saved plans go stale only when the serial rises. It is decimal text, because it has 64 bits. */
  toNextVersion(serial: string, lineage?: string): Buffer {
    return this.copy({ serial: jsonNumber(serial), ...(lineage !== undefined && { lineage }) }).toBytes();
  }
}
