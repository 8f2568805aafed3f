import {
  addressMatcher,
  isStateEvent,
  readAt,
  type StateProjection,
  type VersionStep,
} from '#features/states';
import { encodePieces, precompiled, type ProjectionContext, type Tables } from '#store';
import type { ObjectChange, StateEntry } from '#terraform';
import { lastRevisionAt } from './object-histories.js';
import type { Revision } from './revision.js';
import { db, SCHEMA } from './tables.js';
import { eraseValues, ValueIndexer } from './value-index.js';

const insertRevision = precompiled((revision: Revision) => {
  const {
    id,
    history,
    previous,
    state,
    version,
    position,
    action,
    address,
    deposed,
    tainted,
    provider,
    format,
    key,
    location,
  } = revision;
  return db.insertInto('revisions').values({
    ...{ id, history, previous, state, version, position, action },
    ...{ address, deposed, tainted, provider, format, key, location },
  });
});

const lastRevisionId = precompiled(({ first, last }: ProjectionContext['ids']) =>
  db
    .selectFrom('revisions')
    .select('id')
    .where('id', '>=', first)
    .where('id', '<=', last)
    .orderBy('id', 'desc')
    .limit(1),
);

/** Returns the history that the revision belongs to. */
function addRevision(
  tables: Tables,
  step: VersionStep,
  change: ObjectChange,
  entry: StateEntry,
  id: number,
): number {
  const { state, version, position, document } = step;
  const from = change.before ?? entry;
  // Only earlier versions count, since objects may swap addresses within one.
  const last = lastRevisionAt(tables, {
    state,
    address: from.address,
    deposed: from.deposed ?? '',
    version: version - 1,
  });
  // An object made where one was removed continues that history: the engine may save between the halves of a replacement.
  const previous = change.before || last?.action === 'removed' ? last : undefined;
  const history = previous?.history ?? id;
  tables.run(
    insertRevision({
      ...{ id, history, previous: previous?.id ?? null, state, version, position, action: change.kind },
      ...{
        address: entry.address,
        deposed: entry.deposed ?? '',
        tainted: Number(entry.tainted),
        provider: entry.provider,
      },
      ...{ format: step.after.formatVersion, key: document.ref.key },
      location: change.after
        ? encodePieces(document.table.slice(entry.start, entry.end - entry.start))
        : null,
    }),
  );
  return history;
}

export const historyProjection: StateProjection = {
  revision: 1,
  schema: SCHEMA,
  functions: { selects: addressMatcher() },

  async onEvent({ event }, context) {
    if (isStateEvent(event) && event.type === 'StatePurged') await eraseValues(context);
  },

  async onVersion(step, context) {
    const { tables, ids, breathe } = context;
    const index = new ValueIndexer(context);
    let id = tables.get(lastRevisionId(ids))?.id ?? ids.first;
    // Removals first, so that an object that moves into a freed address is the last revision there.
    for (const change of step.changes.toSorted((a, b) => Number(!b.after) - Number(!a.after))) {
      const entry = change.after ?? change.before;
      if (!entry) continue;
      const history = addRevision(tables, step, change, entry, ++id);
      if (change.after) {
        const indexed = step.before && change.before && readAt(step.before, change.before).attributes;
        index.add(history, readAt(step.after, entry).attributes, indexed);
      }
      await (index.isFull ? index.flush() : breathe());
    }
    await index.flush();
  },
};
