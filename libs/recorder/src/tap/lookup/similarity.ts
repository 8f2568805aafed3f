import { ExactNumber } from '#core';
import {
  childAt,
  childType,
  embeddedJson,
  hasUnknown,
  isPluginObject,
  mapChildren,
  Unknown,
  untyped,
  type PluginObject,
  type PluginValue,
  type ValueType,
} from '#terraform';

/**
 * How a value that was found compares with the one that was sent, from best to worst. A create often takes
 * several requests, so one that was cut short leaves switches unset and rules out (`unfinished`), and sometimes
 * texts and tags too (`lacking`). It leaves nothing that was not sent (`extra`), and no other value (`different`).
 */
const SIMILARITIES = ['same', 'unfinished', 'lacking', 'extra', 'different'] as const;
export type Similarity = (typeof SIMILARITIES)[number];

function worstOf(similarities: readonly Similarity[]): Similarity {
  return SIMILARITIES.findLast((similarity) => similarities.includes(similarity)) ?? 'same';
}

/** Providers use the zero value and null interchangeably. */
export function isBlank(value: PluginValue | undefined): boolean {
  const plain = untyped(value ?? null);
  if (Array.isArray(plain)) return plain.length === 0;
  return isPluginObject(plain) ? Object.values(plain).every(isBlank) : !plain;
}

/** `type` is undefined inside a JSON document, to which an API may add members of its own. */
export function similarityOf(sentValue: PluginValue, foundValue: PluginValue, type?: ValueType): Similarity {
  const [sent, found] = [untyped(sentValue), untyped(foundValue)];
  if (sent instanceof Unknown || (isBlank(sent) && isBlank(found))) return 'same';
  if (typeof sent === 'boolean' || typeof found === 'boolean') {
    if (sent === found) return 'same';
    return type === 'bool' ? 'unfinished' : 'different';
  }
  if (isPluginObject(sent) && isPluginObject(found)) return similarityOfMembers(sent, found, type);
  if (isBlank(found)) return Array.isArray(sent) ? 'unfinished' : 'lacking';
  if (isBlank(sent)) return 'extra';
  if (Array.isArray(sent) && Array.isArray(found)) return similarityOfItems(sent, found, type);
  if (typeof sent === 'string' && typeof found === 'string' && sent !== found) {
    const [sentDocument, foundDocument] = [embeddedJson(sent), embeddedJson(found)];
    return sentDocument && foundDocument ? similarityOf(sentDocument, foundDocument) : 'different';
  }
  return isScalar(sent) && isScalar(found) && String(sent) === String(found) ? 'same' : 'different';
}

function isScalar(value: PluginValue): value is string | number | ExactNumber {
  return typeof value !== 'object' || value instanceof ExactNumber;
}

function similarityOfMembers(sent: PluginObject, found: PluginObject, type?: ValueType): Similarity {
  const names = new Set([...Object.keys(sent), ...(type ? Object.keys(found) : [])]);
  return worstOf(
    [...names].map((name) =>
      similarityOf(childAt(sent, name) ?? null, childAt(found, name) ?? null, type && childType(type, name)),
    ),
  );
}

/** Order is left out, since APIs do not keep it: the items that are most alike are paired first. */
function similarityOfItems(sent: PluginValue[], found: PluginValue[], type?: ValueType): Similarity {
  const [sentLeft, foundLeft] = [new Set(sent.keys()), new Set(found.keys())];
  let worst: Similarity = 'same';
  for (const similarity of SIMILARITIES) {
    for (const foundAt of foundLeft) {
      for (const sentAt of sentLeft) {
        if (
          similarityOf(sent[sentAt] ?? null, found[foundAt] ?? null, type && childType(type, 0)) !==
          similarity
        )
          continue;
        sentLeft.delete(sentAt);
        foundLeft.delete(foundAt);
        worst = similarity;
        break;
      }
    }
  }
  return worstOf([worst, foundLeft.size > 0 ? 'extra' : 'same', sentLeft.size > 0 ? 'unfinished' : 'same']);
}

/** What was sent, with the found object's values for those that the provider was to choose. */
export function completedBy(
  sent: PluginValue,
  found: PluginValue | undefined,
  type?: ValueType,
): PluginValue {
  if (!hasUnknown(sent)) return sent;
  // The items of a set cannot be paired.
  if (sent instanceof Unknown || type?.[0] === 'set' || type === 'dynamic') return found ?? null;
  return mapChildren(sent, (child, key) =>
    completedBy(child, childAt(found, key), type && childType(type, key)),
  );
}
