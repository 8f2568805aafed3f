import { mapPage, pageOfList, pinned, type Paging } from '#bus';
import type { DiffQuery, ObjectDiff, Page } from '#contract';
import {
  changesBetween,
  inspectVersion,
  openVersion,
  outputEntries,
  readAt,
  selectObjects,
} from '#features/states';
import type { Shown, StateReader } from '#redaction';
import { fieldChanges } from './field-changes.js';

/** Version 0 is the empty state before the first write. */
export async function diffVersions(
  reader: StateReader,
  query: DiffQuery & Paging,
): Promise<Page<Shown<ObjectDiff>>> {
  const fromAt = pinned(query, query.from, 0);
  const from = fromAt === '0' ? undefined : await inspectVersion(reader, fromAt);
  const { content: to, redactor } = await openVersion(
    reader,
    pinned(query, query.to, 1),
    { via: 'diff' },
    from,
  );

  const states = from ? [from.state, to.state] : [to.state];
  const objects = states.flatMap((state) => [...state.entries, ...outputEntries(state)]);
  const selected = new Set(
    selectObjects(objects, query.target).map(({ address, deposed }) => `${address}/${deposed}`),
  );
  const changes = (await changesBetween(from?.state, to.state)).filter(({ before, after }) =>
    [before, after].some((entry) => entry && selected.has(`${entry.address}/${entry.deposed}`)),
  );

  return mapPage(pageOfList(changes, query, from?.version ?? 0, to.version), (change) => {
    const before = from && change.before && readAt(from.state, change.before);
    const after = change.after && readAt(to.state, change.after);
    const { address = '', deposed } = after ?? before ?? {};
    return { address, deposed, action: change.kind, changes: fieldChanges(redactor, before, after) };
  });
}
