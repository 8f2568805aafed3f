import { REDACTED, type CallInDoubt } from '#contract';
import type { JsonObject, JsonValue } from '#core';
import { UNKNOWN, type RunView } from '#features/runs';
import type { Mutation } from '#recording';
import { reshaped, type Shown, type ShownValue } from '#redaction';
import { idOf, pathStartsWith, printFieldPath, visitLeaves, type FieldPath } from '#terraform';

const MAX_IDENTIFYING_VALUES = 3;
const MAX_IDENTIFYING_LENGTH = 80;

/** An object's own id, then what it is called, then where it belongs. */
const TELLING_PATHS = [/^id$/, /(^|[._"])name("\])?$/i, /(^|[._])(id|identifier|arn)$/];

function rankOf(leaf: JsonValue, path: FieldPath): number {
  const telling = TELLING_PATHS.findIndex((pattern) => pattern.test(printFieldPath(path)));
  if (telling !== -1) return telling;
  return TELLING_PATHS.length + (typeof leaf === 'string' ? 0 : 1);
}

/** What a person would search for, from a value that is already redacted. */
export function identifyingValues(shown: ShownValue | undefined): Shown<JsonObject> {
  return reshaped(shown ?? null, mostTelling);
}

function mostTelling(shown: JsonValue): JsonObject {
  const leaves: { leaf: JsonValue; path: FieldPath; rank: number }[] = [];
  visitLeaves(shown, (leaf, path) => {
    const saysNothing =
      typeof leaf === 'boolean' || [null, '', REDACTED, UNKNOWN].some((one) => one === leaf);
    if (!saysNothing) leaves.push({ leaf, path: [...path], rank: rankOf(leaf, path) });
  });
  const clipped = (leaf: JsonValue): JsonValue =>
    typeof leaf === 'string' && leaf.length > MAX_IDENTIFYING_LENGTH
      ? `${leaf.slice(0, MAX_IDENTIFYING_LENGTH)}…`
      : leaf;
  return Object.fromEntries(
    leaves
      // A string of JSON is followed by what it holds, which says the same more briefly.
      .filter(({ path }, index) => !pathStartsWith(leaves[index + 1]?.path ?? [], path))
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
      .slice(0, MAX_IDENTIFYING_VALUES)
      .map(({ leaf, path }) => [printFieldPath(path), clipped(leaf)]),
  );
}

/** A call in doubt, redacted. Of one that the tap did not see there is only the id that the engine printed. */
export function shownCall(
  view: RunView,
  mutation: Mutation | undefined,
  reportedId: string | undefined,
): Pick<Shown<CallInDoubt>, 'sent' | 'id' | 'identifying'> {
  if (!mutation?.call) return { id: view.text(reportedId), identifying: {} };
  const { call, operation, answer } = mutation;
  const { prior, planned, config } = call.request ?? {};
  const sent = view.value(call, operation === 'delete' ? prior : planned);
  const configured = operation === 'create' || operation === 'invoke' ? view.value(call, config) : undefined;
  return {
    sent,
    id: idOf(view.value(call, answer?.object)),
    identifying: identifyingValues(configured ?? sent),
  };
}

/** A key may hold anything, and the advice is pasted into a shell. */
function quoted(word: string): string {
  return /^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function importCommand(
  { events }: RunView,
  address: string | undefined,
  id: string | undefined,
): string {
  const engine = events.find((event) => event.type === 'RunStarted')?.data.engine.name ?? 'terraform';
  return `${engine} import ${address === undefined ? 'ADDRESS' : quoted(address)} ${id === undefined ? 'ID' : quoted(id)}`;
}
