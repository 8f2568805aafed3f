import { isJsonObject, type JsonValue } from '#core';
import { childAt, untyped, type PluginValue } from '#terraform';

export interface PlannedCreate {
  readonly address: string;
  readonly type: string;
  /** The attributes that the plan knows. */
  readonly planned?: JsonValue;
}

interface CreatesOfType {
  /** The attributes that the plan knows as text in every create of the type. */
  readonly names: readonly string[];
  /** Null where several creates have the same texts. */
  readonly addresses: Map<string, string | null>;
}

function textNames(planned: JsonValue | undefined): string[] {
  return isJsonObject(planned)
    ? Object.keys(planned).filter((name) => typeof planned[name] === 'string')
    : [];
}

function keyOf(names: readonly string[], planned: PluginValue): string | undefined {
  const texts = names.map((name) => untyped(childAt(planned, name) ?? null));
  return texts.every((text) => typeof text === 'string') ? JSON.stringify(texts) : undefined;
}

/**
 * Knows a create by texts that the plan gives to no other of its type. The engine refuses to apply a value
 * that differs from a known one of the plan, whatever the provider's SDK.
 */
export class DistinctCreates {
  private readonly byType = new Map<string, CreatesOfType>();

  constructor(creates: readonly PlannedCreate[]) {
    const namesOf = new Map<string, string[]>();
    for (const { type, planned } of creates) {
      const own = textNames(planned);
      namesOf.set(type, namesOf.get(type)?.filter((name) => own.includes(name)) ?? own);
    }
    for (const [type, names] of namesOf) {
      if (names.length > 0) this.byType.set(type, { names, addresses: new Map() });
    }
    for (const { type, address, planned = null } of creates) {
      const ofType = this.byType.get(type);
      const key = ofType && keyOf(ofType.names, planned);
      if (key) ofType.addresses.set(key, ofType.addresses.has(key) ? null : address);
    }
  }

  addressOf(type: string | undefined, planned: PluginValue): string | undefined {
    const ofType = this.byType.get(type ?? '');
    return ofType?.addresses.get(keyOf(ofType.names, planned) ?? '') ?? undefined;
  }
}
