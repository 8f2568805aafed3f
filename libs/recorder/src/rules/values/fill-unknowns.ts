import { childType, hasUnknown, Typed, Unknown, untyped, type PluginValue, type ValueType } from '#terraform';
import { open, openAlike } from './container.js';

/**
 * The applied object with what a later read shows, wherever the plan said "known after apply". The engine
 * refuses a result that departs from its plan anywhere else.
 */
export function fillUnknowns(
  planned: PluginValue,
  applied: PluginValue,
  read: PluginValue,
  type: ValueType,
): PluginValue {
  if (untyped(planned) instanceof Unknown) return read;
  const ownType = applied instanceof Typed ? applied.type : type;
  // The items of a set have no positions to pair them by.
  if (ownType[0] === 'set' || !hasUnknown(planned)) return applied;
  const container = open(applied);
  const [expected, seen] = [open(planned), container && openAlike(container, read)];
  if (!container || !expected || !seen) return applied;
  const children = [...container.children].map(([key, child]) => {
    const [plannedChild, readChild] = [expected.children.get(key), seen.children.get(key)];
    if (plannedChild === undefined || readChild === undefined) return [key, child] as const;
    return [key, fillUnknowns(plannedChild, child, readChild, childType(ownType, key) ?? 'dynamic')] as const;
  });
  return container.rebuild(new Map(children));
}
