import type { AdoptedObject } from '#contract';
import type { Finding } from '#recorder';
import { doubtName } from './doubts.js';
import { showTime } from './terminal.js';

/** What `doubts adopt` found for one doubt, and did about it. It holds no value but ids and times. */
export interface AdoptionRow {
  readonly address: string | null;
  /** The doubt's id, not the object's. */
  readonly id: string;
  readonly resourceType?: string;
  readonly startedAt: string;
  /** `found` is an object that can be adopted, and `refused` one that cannot. */
  readonly outcome: Finding['outcome'] | 'adopted' | 'refused';
  readonly settled: boolean;
  /** The id of each object that fits. */
  readonly candidates: readonly string[];
  /** The other doubts that a candidate fits. */
  readonly rivals?: readonly { readonly id: string; readonly address: string | null }[];
  readonly reason?: string;
  readonly createdAt?: string;
  readonly mayBeOlder?: boolean;
  readonly tainted?: boolean;
  readonly deposes?: boolean;
  readonly unfinished?: readonly string[];
  readonly lost?: readonly string[];
  readonly unconfigured?: boolean;
}

export function adoptionRow(finding: Finding, placed: AdoptedObject | undefined): AdoptionRow {
  const { address, id, resourceType, startedAt } = finding.doubt;
  const row = {
    address,
    id,
    resourceType,
    startedAt,
    outcome: finding.outcome,
    settled: false,
    candidates: [],
  };
  switch (finding.outcome) {
    case 'absent':
      return row;
    case 'unknown':
      return { ...row, reason: finding.reason };
    case 'ambiguous':
      return {
        ...row,
        candidates: finding.matches.map(({ name }) => name),
        rivals: finding.otherDoubts.map(({ id, address }) => ({ id, address })),
      };
    case 'found': {
      const { name, createdAt, mayBeOlder, unfinished, lost, unconfigured } = finding.match;
      const { refused, tainted, deposes } = placed ?? {};
      if (refused !== undefined) return { ...row, outcome: 'refused', candidates: [name], reason: refused };
      return {
        ...row,
        candidates: [name],
        createdAt,
        mayBeOlder,
        tainted,
        deposes,
        unfinished,
        lost,
        unconfigured,
      };
    }
  }
}

function ageNote({ createdAt, mayBeOlder, startedAt }: AdoptionRow): string | false {
  if (!mayBeOlder)
    return createdAt !== undefined && `It was created at ${showTime(createdAt)}, after the call began.`;
  const why =
    createdAt === undefined
      ? 'the provider does not say when it was created'
      : `it was created at ${showTime(createdAt)}, and the call began at ${showTime(startedAt)}`;
  return `It may be older than the call, and so someone else's: ${why}.`;
}

export function showAdoption(row: AdoptionRow): string[] {
  const { candidates, reason, rivals: otherDoubts = [], unfinished = [], lost = [] } = row;
  const name = doubtName(row);
  const withNotes = (head: string, ...notes: (string | false | undefined)[]): string[] => [
    head,
    ...notes.flatMap((note) => (note ? [`    ${note}`] : [])),
  ];
  switch (row.outcome) {
    case 'absent':
      return [`- ${name}: no such object exists outside the state.`];
    case 'unknown':
      return [`? ${name}: cannot tell whether the object exists: ${reason}.`];
    case 'refused':
      return [`! ${name}: found ${candidates.join()}, but ${reason}.`];
    case 'ambiguous':
      return withNotes(
        `! ${name}: ${candidates.length > 1 ? 'several objects fit' : 'the object fits another doubt too'}, so none is chosen.`,
        ...candidates.map((candidate) => `Fits: ${candidate}`),
        ...otherDoubts.map((other) => `May also be: ${doubtName(other)} (doubt ${other.id})`),
      );
    default:
      return withNotes(
        `+ ${name}: found ${candidates.join()}`,
        ageNote(row),
        row.tainted &&
          'Its create failed or its provisioners never ran, so it is imported as tainted, and the next apply replaces it.',
        row.unconfigured &&
          `Its address is no longer configured, so the next apply destroys it. If it was renamed, add a moved block from ${name}.`,
        row.deposes && 'The object that it replaces is deposed, and the next apply destroys that.',
        unfinished.length > 0 && `The create had yet to set ${unfinished.join(', ')}. The next apply does.`,
        lost.length > 0 &&
          `The provider cannot read ${lost.join(', ')}. If you need that, replace the object.`,
      );
  }
}
