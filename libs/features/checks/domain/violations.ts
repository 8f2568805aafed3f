import {
  categoryOf,
  type Aggregate,
  type DomainEvent,
  type KeyId,
  type PayloadRef,
  type Recorded,
  type StreamFormat,
} from '#core';

export const VIOLATIONS = 'violations';

/** One row of a check's result, without its values. */
export interface Found {
  readonly address?: string;
  /** A keyed hash of its other columns. */
  readonly fingerprint: string;
}

export interface Moved extends Found {
  readonly from: string;
}

interface Outcome {
  readonly check: string;
  readonly checkId: string;
  readonly version: number;
  /** The state's key. Versions are numbered anew after a purge, and this tells which are meant. */
  readonly key: KeyId;
}

export interface ViolationList extends Outcome {
  /** The check also ran on the version before, so this version made the difference. */
  readonly exact: boolean;
  /** The version is newer than the check. */
  readonly isNews: boolean;
  readonly count: number;
  /** For the log and for webhooks. */
  readonly first: readonly Found[];
  /** All of them, as JSON. */
  readonly items: PayloadRef;
}

export type ViolationEvent =
  | DomainEvent<'ViolationsStarted' | 'ViolationsEnded' | 'ViolationsMoved', ViolationList>
  | DomainEvent<'CheckCouldNotRun', Outcome & { readonly code: string; readonly note: PayloadRef }>
  /** Ends each append. `upTo` has the last version that each check was tried on, by its id. */
  | DomainEvent<'ChecksRan', { readonly key: KeyId; readonly upTo: Readonly<Record<string, number>> }>;

export function isViolationEvent(
  event: Recorded,
): event is Recorded<ViolationEvent> & { readonly state: string } {
  return categoryOf(event.stream) === VIOLATIONS;
}

/** Decisions fold through the read models, so the head is empty. */
export const violationsAggregate: Aggregate<object, ViolationEvent> = {
  initial: {},
  evolve: (head) => head,
  loading: 'tail',
};

export const violationsFormat: StreamFormat = {
  category: VIOLATIONS,
  describe({ type, data }: ViolationEvent) {
    if (type === 'ChecksRan') return { checks: Object.keys(data.upTo).length };
    const { check, version } = data;
    if (type === 'CheckCouldNotRun') return { check, version, code: data.code };
    return { check, version, exact: data.exact, count: data.count, objects: data.first };
  },
};

const nameOf = ({ address = '', fingerprint }: Found): string => `${fingerprint} ${address}`;

/** What a version did to a check's violations. One whose object only got another address goes on. */
export function compareViolations<Item extends Found>(
  before: readonly Found[],
  after: readonly Item[],
  formerAddress: (address: string) => string | undefined,
): { started: Item[]; ended: Found[]; moved: Moved[] } {
  const left = new Map(before.map((found) => [nameOf(found), found]));
  const [started, moved] = [[] as Item[], [] as Moved[]];
  for (const found of new Map(after.map((one) => [nameOf(one), one])).values()) {
    const from = found.address === undefined ? undefined : formerAddress(found.address);
    if (from !== undefined && left.delete(nameOf({ ...found, address: from })))
      moved.push({ address: found.address, fingerprint: found.fingerprint, from });
    else started.push(found);
  }
  // Only now, as an object may have moved to where another was.
  const added = started.filter((found) => !left.delete(nameOf(found)));
  return { started: added, ended: [...left.values()], moved };
}
