import type { DiffQuery, ObjectDiff, Page } from '#contract';
import { mapPage, pageOfList, pinned, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { loadVersion } from '../states/versions.js';
import { changesBetween, outputEntries, readAt } from './entries.js';
import { fieldChanges } from './field-changes.js';
import { selectObjects } from './selection.js';

/** Version 0 is the empty state before the first write. */
export async function diffVersions(
  models: ReadModels,
  request: StateRequest,
  query: DiffQuery & Paging,
): Promise<Page<ObjectDiff>> {
  const fromAt = pinned(query, query.from, 0);
  const from = fromAt === '0' ? undefined : await loadVersion(models, request, fromAt);
  const to = await loadVersion(models, request, pinned(query, query.to, 1), from);

  const states = from ? [from.state, to.state] : [to.state];
  const objects = states.flatMap((state) => [...state.entries, ...outputEntries(state)]);
  const selected = new Set(
    selectObjects(objects, query.target).map(({ address, deposed }) => `${address}/${deposed}`),
  );
  const changes = (await changesBetween(from?.state, to.state)).filter(({ before, after }) =>
    [before, after].some((entry) => entry && selected.has(`${entry.address}/${entry.deposed}`)),
  );

  const lens = await models.lens(request, query, { via: 'diff', version: to.version });
  return mapPage(pageOfList(changes, query, from?.version ?? 0, to.version), (change) => {
    const before = from && change.before && readAt(from.state, change.before);
    const after = change.after && readAt(to.state, change.after);
    const { address = '', deposed } = after ?? before ?? {};
    return { address, deposed, action: change.kind, changes: fieldChanges(lens, before, after) };
  });
}
