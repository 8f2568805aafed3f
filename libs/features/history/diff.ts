import { mapPageInTurn, pageOfList, pinned, type Paging } from '#bus';
import type { DiffQuery, ObjectDiff, Page } from '#contract';
import {
  changesBetween,
  inspectVersion,
  isBeforeFirstVersion,
  lastReadable,
  openVersion,
  outputEntries,
  readAt,
  selectObjects,
} from '#features/states';
import type { Shown, StateReader } from '#redaction';
import type { CreditChanges } from './credit.js';
import { fieldChanges } from './field-changes.js';
import { historyAt } from './object-histories.js';
import { revisionInVersion } from './revisions.js';

/** Version 0, like any time before the first version, is the empty state. */
export async function diffVersions(
  reader: StateReader,
  query: DiffQuery & Paging,
  credit: CreditChanges,
): Promise<Page<Shown<ObjectDiff>>> {
  const [fromAt, toAt] = [pinned(query, query.from, 0), pinned(query, query.to, 1)].map((at) =>
    isBeforeFirstVersion(reader, at) ? undefined : at,
  );
  if (fromAt === undefined && toAt === undefined) return { items: [], nextCursor: null };
  const from = fromAt === undefined ? undefined : await inspectVersion(reader, fromAt);
  const { content, redactor } = await openVersion(reader, toAt ?? fromAt, { via: 'diff' }, from);
  const to = toAt === undefined ? undefined : content;

  const objects = [from, to].flatMap((side) =>
    side ? [...side.state.entries, ...outputEntries(side.state)] : [],
  );
  const selected = new Set(
    selectObjects(objects, query.target).map(({ address, deposed }) => `${address}/${deposed}`),
  );
  const all = to
    ? await changesBetween(from?.state, to.state)
    : objects.map((before) => ({ kind: 'removed' as const, before, after: undefined }));
  const changes = all.filter(({ before, after }) =>
    [before, after].some((entry) => entry && selected.has(`${entry.address}/${entry.deposed}`)),
  );

  const { tables, state } = reader;
  const isOneStep = from && to && lastReadable(tables, state, to.version - 1)?.version === from.version;
  const page = pageOfList(changes, query, from?.version ?? 0, to?.version ?? 0);
  return mapPageInTurn(page, async (change) => {
    const before = from && change.before && readAt(from.state, change.before);
    const after = to && change.after && readAt(to.state, change.after);
    const { address = '', deposed } = after ?? before ?? {};
    const history =
      isOneStep && before && deposed === undefined
        ? historyAt(tables, state, address, to.version, !after)
        : undefined;
    const revision = to && history !== undefined ? revisionInVersion(tables, history, to.version) : undefined;
    const creditOf = revision && (await credit(reader, revision, { before, after }));
    const fields = fieldChanges(redactor, before, after).map((field) => {
      const { outside, sideEffectOf } = creditOf?.(field) ?? {};
      return { ...field, outside, sideEffectOf };
    });
    return { address, deposed, action: change.kind, changes: fields };
  });
}
