import type { Authorship, FieldChange } from '#contract';
import { getOrAdd, stringifyJson } from '#core';
import { creditDrift } from '#features/drift';
import {
  fieldChanges,
  placementOf,
  readRevisionPair,
  revisionsOfState,
  revisionsOfVersion,
  shownAttributes,
  type Revision,
  type RevisionPair,
} from '#features/history';
import { authorOf, isOutput, type Placement } from '#features/states';
import type { Redactor } from '#redaction';
import { breathing } from '#store';
import { parseAddress } from '#terraform';
import { EVERYTHING } from '../state-view.js';
import { describeColumns, type Reading, type Table } from './table.js';

type Author = Partial<Pick<Authorship, 'actor' | 'who' | 'runId' | 'commit'>>;

/** A removal is one change, of the whole object. */
export function changedFields(redactor: Redactor, { before, after }: RevisionPair): FieldChange[] {
  if (before && !after) return [{ path: '', before: shownAttributes(redactor, before) }];
  const fields = fieldChanges(redactor, before, after);
  return before || fields.length > 0 ? fields : [{ path: '' }];
}

/** What the view takes apart into rows. */
export function storedFields(
  fields: readonly FieldChange[],
  authorOfField: (field: FieldChange) => Author,
): string {
  return stringifyJson(
    fields.map((field) => {
      const { actor, who, runId, commit } = authorOfField(field);
      return { ...field, actor, who, runId, commit };
    }),
  );
}

const typeOf = (placement: Placement): string =>
  isOutput(placement) ? 'output' : parseAddress(placement.address).type;

async function storedRows({ reader: { tables, state }, version: last }: Reading): ReturnType<Table['rows']> {
  const versions = new Map<number, { time: string; count: number }>();
  const [rows, breathe] = [[] as (string | number | null)[][], breathing()];
  for (const revision of revisionsOfState(tables, state).sort((a, b) => a.id - b.id)) {
    const { version, address, deposed, action } = revision;
    if (version > last) break;
    const seen = getOrAdd(versions, version, () => ({
      time: authorOf(tables, state, version).time,
      count: 0,
    }));
    rows.push([
      version,
      seen.time,
      address,
      typeOf(placementOf(revision)),
      action,
      deposed || null,
      seen.count++,
    ]);
    const pause = breathe();
    if (pause) await pause;
  }
  return rows;
}

async function storedValues({ reader }: Reading, version: number): Promise<string[]> {
  const { tables, state } = reader;
  const writer = authorOf(tables, state, version);
  const { content: read, redactor } = await reader.open(
    (ledger) => (revision: Revision) => readRevisionPair(tables, ledger, revision),
  );
  const [values, breathe] = [[] as string[], breathing()];
  for (const revision of revisionsOfVersion(tables, state, version, { ...EVERYTHING, after: 0 })) {
    const pair = await read(revision);
    const creditOf = pair.before && (await creditDrift(reader, revision, pair));
    values.push(storedFields(changedFields(redactor, pair), (field) => creditOf?.(field) ?? writer));
    await breathe();
  }
  return values;
}

export const changes: Table = {
  name: 'changes',
  description: 'Each change of an attribute or output, in every version',
  isHistory: true,
  columns: describeColumns({
    version: ['integer', 'The version that has the change'],
    time: ['time', "That version's time"],
    actor: [
      'text',
      'Who made the change, as blame says; "(outside change)" for drift that the version took in',
    ],
    run: ['text', 'The id of their run'],
    commit_id: ['text', 'The git commit that its plan was made from'],
    address: ['text', 'The object, or output.NAME'],
    type: ['text', 'Its type, or output'],
    action: ['text', 'created, updated, moved or removed'],
    path: ['text', 'Such as ingress[0].from_port; empty for a removal or a property'],
    old: ['json', 'The value before; for a removal, all attributes. Null if there was none'],
    new: ['json', 'The value after. Null if there is none'],
    property: [
      'text',
      'Set when what changed is no attribute: address, tainted, provider, dependencies or createBeforeDestroy',
    ],
    who: ['text', 'user@host, as the engine reported it'],
    deposed: ['text', 'The key of a deposed object'],
  }),
  storedIn: 'stored_changes',
  definition: `
    CREATE TABLE stored_changes (
      state TEXT, version INTEGER, time TEXT, address TEXT, type TEXT, action TEXT, deposed TEXT, at INTEGER
    );
    CREATE INDEX changes_by_version ON stored_changes (state, version);
    CREATE VIEW changes AS SELECT state, version, time,
      value ->> 'actor' AS actor, value ->> 'runId' AS run, value ->> 'commit' AS commit_id,
      address, stored_changes.type, action, value ->> 'path' AS path, value -> 'before' AS old, value -> 'after' AS new,
      value ->> 'property' AS property, value ->> 'who' AS who, deposed
    FROM stored_changes, json_each(stored_value('changes', state, version, at, address))`,
  stamp: ({ stamps }) => stamps.events,
  async rows(view) {
    // An opaque version must not pass for one that changed nothing.
    if (view.summary.opaque) await view.open();
    const { proposal, version } = view;
    const proposed = (proposal?.changes ?? []).map((change, at) => [
      ...[version + 1, proposal?.time ?? null, change.address, typeOf(change)],
      ...[change.action, change.deposed ?? null, at],
    ]);
    return (await storedRows(view)).concat(proposed);
  },
  values: async (view, version) =>
    Number(version) > view.version
      ? (view.proposal?.changes ?? []).map(({ fields }) => fields())
      : storedValues(view, Number(version)),
};
