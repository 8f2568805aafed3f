import type { StateSummary } from '#contract';
import { EVERY_STATE, inScope, type JsonObject } from '#core';
import { objectsAt, readObjects, shownAttributes, type LocatedObject } from '#features/history';
import {
  listStates,
  requireCopied,
  requireReadable,
  versionThen,
  type PlacedObject,
  type Placement,
} from '#features/states';
import { redactionStamps, type Opened, type Reader, type StateReader } from '#redaction';
import { breathing, projectedPositions } from '#store';

/** Paging for a whole list. */
export const EVERYTHING = { limit: Number.MAX_SAFE_INTEGER - 1 };

/** The objects and outputs of a state. */
export interface Content {
  readonly placements: readonly Placement[];
  /** Reads some of those in turn. `shown` gives an object's attributes as a reader may see them. */
  map<Item>(
    placements: readonly Placement[],
    make: (object: Omit<PlacedObject, 'attributes'>, shown: () => JsonObject) => Item,
  ): Promise<Item[]>;
}

/** Content over any way to read objects. */
export function contentOf<Place extends Placement>(
  placements: readonly Place[],
  open: () => Promise<
    Opened<(some: readonly Place[]) => AsyncIterable<PlacedObject> | Iterable<PlacedObject>>
  >,
): Content {
  return {
    placements,
    async map(some, make) {
      const { content: read, redactor } = await open();
      const [items, breathe] = [[] as ReturnType<typeof make>[], breathing()];
      for await (const object of read(some as Place[])) {
        items.push(make(object, () => shownAttributes(redactor, object)));
        await breathe();
      }
      return items;
    },
  };
}

/** A change of one object, with a JSON list of what it does to each path. */
export interface ProposedChange extends Placement {
  readonly action: string;
  readonly fields: () => string;
}

/** One state as a statement sees it: now, at a time, in a version, or after a plan. */
export interface StateView {
  readonly reader: StateReader;
  readonly summary: StateSummary;
  /** 0 before the first. */
  readonly version: number;
  /** Only its history is left. */
  readonly deleted: boolean;
  /** Absent for the present. */
  readonly time?: string;
  /** It is one version, as checks judge it. Drift is found and ended between versions, so it has none. */
  readonly isForCheck?: boolean;
  /** `content` changes with what `open` gives, and `events` with anything that a table may show. */
  readonly stamps: { readonly content: string; readonly events: string };
  /** Set when the content is what a run's plan would leave. */
  readonly proposal?: {
    readonly run: string;
    readonly time: string;
    readonly changes: readonly ProposedChange[];
  };
  /** With `types`, it may leave out all but the objects of those. */
  open(types?: readonly string[]): Promise<Content>;
}

async function openContent(
  reader: StateReader,
  { mirror }: StateSummary,
  version: number,
  types?: readonly string[],
): Promise<Content> {
  const { tables, state } = reader;
  if (version === 0) requireCopied(state, mirror);
  else await requireReadable(reader, version);
  return contentOf(await objectsAt(tables, state, version, types), () =>
    reader.open((ledger) => (some: readonly LocatedObject[]) => readObjects(tables, ledger, some)),
  );
}

type Moment = Pick<StateView, 'version' | 'deleted' | 'time' | 'isForCheck'>;

/** Makes views of states. What the stamps need is read once, for all of them. */
export function viewMaker(reader: Reader): (summary: StateSummary, moment: Moment) => StateView {
  const [redaction, positions] = [redactionStamps(reader.tables), projectedPositions(reader.tables)];
  return (summary, moment) => {
    const ofState = reader.on(summary.name);
    const content = `${redaction(summary.name)} v${moment.version}`;
    return {
      ...{
        version: moment.version,
        deleted: moment.deleted,
        time: moment.time,
        isForCheck: moment.isForCheck,
      },
      reader: ofState,
      summary,
      stamps: {
        content,
        events: `${content} ${positions.get(summary.name)} ${moment.time} ${moment.isForCheck}`,
      },
      open: (types) => openContent(ofState, summary, moment.version, types),
    };
  };
}

/** Every state in the scope that can be read, now or at a time. */
export async function viewsOfScope(reader: Reader, scope = EVERY_STATE, time?: string): Promise<StateView[]> {
  const viewOf = viewMaker(reader);
  const { items } = await listStates(reader, { ...EVERYTHING, all: true });
  return items
    .filter(({ name }) => inScope(scope, name) && !reader.unread.has(name))
    .map((summary) =>
      viewOf(
        summary,
        time === undefined ? summary : { ...versionThen(reader.tables, summary.name, time), time },
      ),
    );
}
