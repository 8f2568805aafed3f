import type { ExplainQuery, HiddenValue, SecretExplanation } from '#contract';
import { LedgerError, reaches } from '#core';
import { openVersion, outputEntries, readAt, selectObjects, subjectOfObject } from '#features/states';
import { hiddenParts, StateReader, type Redactor, type Subject } from '#redaction';
import { parseFieldPath, printFieldPath } from '#terraform';

const MAX_PARTS = 100;

interface OpenedObject {
  readonly address: string;
  readonly version: number;
  readonly subject: Subject;
  readonly redactor: Redactor;
}

/** One object or output of a version. */
export async function openObject(
  reader: StateReader,
  query: { readonly address: string; readonly at?: string },
): Promise<OpenedObject> {
  const { content, redactor } = await openVersion(reader, query.at);
  const { version, state } = content;
  const selected = selectObjects([...state.entries, ...outputEntries(state)], [query.address]);
  const [entry, another] =
    selected.length > 1 ? selected.filter(({ deposed }) => deposed === undefined) : selected;
  if (entry && !another)
    return { address: entry.address, version, subject: subjectOfObject(readAt(state, entry)), redactor };
  throw new LedgerError('invalid', 'many_objects', `${query.address} selects ${selected.length} objects.`, {
    remedy: `Name one, such as ${selected[0]?.address}.`,
  });
}

export async function explainSecret(reader: StateReader, query: ExplainQuery): Promise<SecretExplanation> {
  const { address, version, subject, redactor } = await openObject(reader, query);
  const asked = parseFieldPath(query.path ?? '');
  const parts = hiddenParts(redactor, subject, asked);
  if (!parts) {
    throw new LedgerError(
      'not-found',
      'unknown_path',
      `${address} has no ${query.path} in version ${version}.`,
      {
        remedy: 'See its attributes with: tfledger show',
      },
    );
  }
  const distinct = new Map<string, HiddenValue>();
  for (const { path, cause } of parts) {
    const { reason, shape, origin } = cause;
    const isItself =
      origin?.state === reader.state && origin.address === address && origin.attribute === path[0];
    if (isItself && parts.some((other) => other.cause.secret === cause.secret && other.cause.shape)) continue;
    const copyOf = origin && reaches(reader.caller, origin.state) ? origin : undefined;
    const hidden = { path: printFieldPath(path), reason, shape, copyOf };
    if (distinct.set(JSON.stringify(hidden), hidden).size === MAX_PARTS) break;
  }
  return { address, path: printFieldPath(asked), version, hidden: [...distinct.values()] };
}
