import type { StateSummary } from '#contract';
import { EVERY_STATE, inScope, type JsonValue } from '#core';
import { shownAttributes } from '#features/history';
import {
  listStates,
  openVersion,
  outputEntries,
  readAt,
  requireCopied,
  versionThen,
  type PlacedObject,
  type Placement,
} from '#features/states';
import { redactionStamps, type Reader, type StateReader } from '#redaction';
import { projectedPositions } from '#store';
import type { StateEntry } from '#terraform';

/** Paging for a whole list. */
export const EVERYTHING = { limit: Number.MAX_SAFE_INTEGER - 1 };

/** The objects and outputs of a state, which give their values only as a reader may see them. */
export interface Content {
  readonly placements: readonly Placement[];
  shown(placement: Placement): JsonValue;
  details(placement: Placement): Pick<PlacedObject, 'dependencies' | 'sensitivePaths'>;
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
  /** `content` changes with what `open` gives, and `events` with anything that a table may show. */
  readonly stamps: { readonly content: string; readonly events: string };
  /** Set when the content is what a run's plan would leave. */
  readonly proposal?: {
    readonly run: string;
    readonly time: string;
    readonly changes: readonly ProposedChange[];
  };
  open(): Promise<Content>;
}

const EMPTY: Content = {
  placements: [],
  shown: () => null,
  details: () => ({ dependencies: [], sensitivePaths: [] }),
};

async function openContent(reader: StateReader, { mirror }: StateSummary, version: number): Promise<Content> {
  if (version > 0) {
    const { content, redactor } = await openVersion(reader, String(version));
    const read = (placement: Placement): PlacedObject => readAt(content.state, placement as StateEntry);
    return {
      placements: [...content.state.entries, ...outputEntries(content.state)],
      shown: (placement) => shownAttributes(redactor, read(placement)),
      details: read,
    };
  }
  requireCopied(reader.state, mirror);
  return EMPTY;
}

type Moment = Pick<StateView, 'version' | 'deleted' | 'time'>;

/** Makes views of states. What the stamps need is read once, for all of them. */
export function viewMaker(reader: Reader): (summary: StateSummary, moment: Moment) => StateView {
  const [redaction, positions] = [redactionStamps(reader.tables), projectedPositions(reader.tables)];
  return (summary, moment) => {
    const ofState = reader.on(summary.name);
    const content = `${redaction(summary.name)} v${moment.version}`;
    return {
      ...{ version: moment.version, deleted: moment.deleted, time: moment.time },
      reader: ofState,
      summary,
      stamps: { content, events: `${content} ${positions.get(summary.name)} ${moment.time ?? ''}` },
      open: () => openContent(ofState, summary, moment.version),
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
