import { groupBy, isJsonObject, type JsonValue } from '#core';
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
  readonly byKey: Map<string | undefined, PlannedCreate[]>;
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
    for (const [type, alike] of groupBy(creates, (create) => create.type)) {
      const names = alike
        .map(({ planned }) => textNames(planned))
        .reduce((shared, own) => shared.filter((name) => own.includes(name)));
      if (names.length > 0)
        this.byType.set(type, {
          names,
          byKey: groupBy(alike, ({ planned = null }) => keyOf(names, planned)),
        });
    }
  }

  addressOf(type: string | undefined, planned: PluginValue): string | undefined {
    const ofType = this.byType.get(type ?? '');
    const [only, another] = ofType?.byKey.get(keyOf(ofType.names, planned) ?? '') ?? [];
    return another ? undefined : only?.address;
  }
}
