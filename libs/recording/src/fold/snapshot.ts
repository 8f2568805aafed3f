import type { JsonValue } from '#core';
import { deposedKey, isTainted, equalIgnoringOrder, type DraftObject, type StateDraft } from '#terraform';

/** The last version that the engine saved during an apply. */
export interface SavedVersion {
  readonly state: StateDraft;
  /** The version that the apply started from. Absent when there was none, or it is of an older format. */
  readonly stored?: StateDraft;
  /** Whether the engine wrote it at its own end, so that it holds every result. */
  readonly isFinal: boolean;
}

const contentOf = (object: DraftObject): JsonValue => ({
  attributes: object.instance.attributes ?? null,
  tainted: isTainted(object),
  marks: object.instance.sensitive_attributes ?? [],
});

/**
 * What a saved version proves that the run did. Terraform saves all that it holds. OpenTofu saves the stored
 * state with each finished instance copied in, so the rest is not refreshed, upgraded, moved or imported, and
 * objects that the refresh found gone are still there. A snapshot is therefore no state to go on from.
 */
export class Snapshot {
  constructor(
    private readonly prior: StateDraft,
    private readonly saved?: SavedVersion,
  ) {}

  get isFinal(): boolean {
    return this.saved?.isFinal ?? false;
  }

  addresses(): string[] {
    return this.saved?.state.addresses() ?? [];
  }

  current(address: string): DraftObject | undefined {
    return this.saved?.state.find(address);
  }

  /**
   * The current object, if only the run can have written it. An engine copies an untouched object from the
   * stored or the prior state. One that equals either may be such a copy, and is not returned.
   */
  written(address: string): DraftObject | undefined {
    const object = this.current(address);
    // An object of an older format has flat attributes until it is upgraded.
    if (object?.instance.attributes === undefined) return undefined;
    const copies = [this.prior.find(address), this.saved?.stored?.find(address)];
    return copies.some((old) => old && equalIgnoringOrder(contentOf(old), contentOf(object)))
      ? undefined
      : object;
  }

  /** The deposed object with this key. Without a key, the one that this run deposed. */
  deposed(address: string, key?: string): DraftObject | undefined {
    if (key !== undefined) return this.saved?.state.find(address, key);
    return this.saved?.state.at(address).find((object) => {
      const own = deposedKey(object);
      return own !== undefined && !this.prior.find(address, own) && !this.saved?.stored?.find(address, own);
    });
  }

  /** Whether the engine had deleted or forgotten this object of the prior state. */
  lacks(address: string, old: DraftObject): boolean {
    if (!this.saved) return false;
    const { state, stored } = this.saved;
    // What the plan moved or imported here may not have been copied in yet.
    if (state.at(address).length === 0 && !stored?.at(address).length) return false;
    const key = deposedKey(old);
    if (key !== undefined) return !state.find(address, key);
    return !this.deposed(address) && (!this.current(address) || this.written(address) !== undefined);
  }

  /**
   * Whether a moved object is at both of its addresses or at neither. OpenTofu leaves the old one when it
   * copies in the new, and drops it with the last other instance of its resource.
   */
  misplaces(address: string, movedFrom: string): boolean {
    const holds = (place: string): boolean => Boolean(this.saved?.state.at(place).length);
    return this.saved !== undefined && holds(address) === holds(movedFrom);
  }
}
