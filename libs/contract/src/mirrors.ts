import { hasCode, LedgerError } from '#core';
import type { Transport } from './client/transport.js';
import { flag, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** A version in a backend's own history, such as one of an S3 object. */
export interface ListedVersion {
  readonly id: string;
  readonly time: string;
}

/** The state that has the history of a location. */
export interface Mirror {
  readonly state: string;
  /** Such as `s3://BUCKET/KEY`. */
  readonly location: string;
  /** The state has moved here since, and is hosted. */
  readonly migrated: boolean;
  /** The newest version; 0 before the first. */
  readonly version: number;
  /** When the copy was last known to be what the backend holds. */
  readonly checkedAt?: string;
  /** The last of the backend's versions that `tfledger mirror` has dealt with. */
  readonly listed?: ListedVersion;
  /** Set when its name was chosen with a token that has another, limited scope: that scope. */
  readonly namedWithin?: string;
}

/** What the backend holds now, as the engine's `state pull` gave it. */
export interface PulledCopy {
  readonly location: string;
  /** The state's newest version before the pull began, by which a copy that has been overtaken is known. */
  readonly after: number;
  /** The S3 endpoint or the machine that was read, where the location does not say. */
  readonly server?: string;
  /** The run whose engine has just ended its apply. */
  readonly applied?: string;
  readonly succeeded?: boolean;
  /** The file is as the backend stores it. If it is encrypted, a decrypted copy of it does not stand for it. */
  readonly stored?: boolean;
}

/** One version of the backend's own history. They are sent oldest first. */
export interface ListedCopy extends ListedVersion, Pick<PulledCopy, 'location' | 'after' | 'server'> {
  /** The id of the version that was sent before it. It fails with `mirror_moved_on` if that is not the state's `listed`. */
  readonly follows?: string;
  /** It was the backend's newest version when the listing was made. */
  readonly current?: boolean;
  /** Of the lock that it was written under. */
  readonly who?: string;
  readonly operation?: string;
}

export interface CopyOutcome {
  /**
   * `added`: it is a new version. `known`: a version has this content already. `deleted`: the backend has no state any
   * more. `older`: it was left out, since a later content is a version already.
   */
  readonly outcome: 'added' | 'known' | 'deleted' | 'older';
  /** The version that has this content; otherwise the newest. */
  readonly version: number;
  /** Who wrote an added version: a recorded apply, an edit that was staged here, or neither. */
  readonly writer?: 'run' | 'edit' | 'outside';
  /** Set when it follows a version of another lineage. */
  readonly lineageChange?: { readonly from: string; readonly to: string };
}

export interface Migration {
  readonly location: string;
  /** The version that is known to be the backend's last. */
  readonly expectedVersion: number;
}

const LOCATION = {
  location: text('Where the backend keeps the state, such as s3://BUCKET/KEY.', {
    maxLength: 2048,
    form: { pattern: /^\w+:\/\/[^\p{Cc}]+$/u, wording: 'be a URL such as s3://BUCKET/KEY' },
  }),
};
const label = (description: string): ReturnType<typeof text> => text(description, { maxLength: 1024 });
const READING = {
  after: wholeNumber("The state's newest version before the backend was read."),
  server: optional(label('The S3 endpoint or the machine that was read.')),
};

export const mirrorOperations = {
  findMirror: operation('GET /mirror', {
    summary: 'The state that has the history of a location',
    needs: 'query',
    query: LOCATION,
    result: returns.json<Mirror>('Mirror'),
  }),
  openMirror: operation('POST /states/:state/mirror', {
    summary: 'Keep the history of a location under this name; safe to repeat',
    needs: 'plan',
    body: LOCATION,
    result: returns.json<Mirror>('Mirror'),
  }),
  copyPulled: operation('POST /states/:state/mirror/pulled', {
    summary: 'Add what the backend holds now; an empty body says that it holds nothing',
    needs: 'plan',
    query: {
      ...LOCATION,
      ...READING,
      applied: optional(text('The run whose apply has just ended.', { maxLength: 36 })),
      succeeded: flag('That apply succeeded.'),
      stored: flag('It is as the backend stores it, so a decrypted copy does not stand for it.'),
    } satisfies FieldsOf<PulledCopy>,
    upload: {},
    result: returns.json<CopyOutcome>('CopyOutcome'),
  }),
  copyListed: operation('POST /states/:state/mirror/listed', {
    summary: "Add the next version of the backend's own history; an empty body is a deletion",
    needs: 'write',
    query: {
      ...LOCATION,
      ...READING,
      id: label("The backend's id of this version."),
      time: text('When it was written.'),
      follows: optional(label('The id of the version that was sent before it.')),
      current: flag("It is the backend's newest version."),
      who: optional(label('Who held the lock.')),
      operation: optional(label("The lock's operation.")),
    } satisfies FieldsOf<ListedCopy>,
    upload: {},
    result: returns.json<CopyOutcome>('CopyOutcome'),
  }),
  confirmListed: operation('POST /states/:state/mirror/confirmation', {
    summary: "Say that the last version that was sent is still the backend's newest",
    needs: 'write',
    body: { ...LOCATION, listed: label("The backend's id of that version.") },
    result: returns.json<Mirror>('Mirror'),
  }),
  exportStaged: operation('GET /states/:state/mirror/staged', {
    summary: 'The state file of the staged edit, for the engine to push; secrets included',
    needs: 'read-raw',
    query: { edit: label("The `staged` of the edit's answer.") },
    result: returns.file(),
  }),
  migrate: operation('POST /states/:state/migration', {
    summary: 'Make a mirrored state hosted; safe to repeat',
    needs: 'write',
    body: {
      ...LOCATION,
      expectedVersion: wholeNumber("The version that is known to be the backend's last."),
    } satisfies FieldsOf<Migration>,
    result: returns.json<Mirror>('Mirror'),
  }),
  undoMigration: operation('POST /states/:state/migration/undo', {
    summary: 'Make a migrated state mirrored again, given a pull of what was pushed back',
    needs: 'write',
    query: { ...LOCATION, lockId: label('The lock by which the caller holds the state. It is released.') },
    upload: {},
    result: returns.json<Mirror>('Mirror'),
  }),
};

/**
 * Any planner can name any location within its own scope, and read what is then copied there. So before a state is
 * copied under a name that was only looked up, that must be the `expected` one, or one that no such token chose.
 */
export function requireTrustedName({ state, location, namedWithin }: Mirror, expected?: string): void {
  if (namedWithin === undefined || state === expected) return;
  const message = `A token with the scope ${namedWithin} has named ${location} ${state}, and could read what is copied there.`;
  throw new LedgerError('conflict', 'untrusted_name', message, {
    remedy: `If that is right, run "tfledger plan --state ${state}" in its directory. If not, delete and purge ${state}.`,
  });
}

const NO_STATE = new Uint8Array();

/** States whose backend is not tfledger. A `file` that is undefined says that the backend holds no state. */
export class MirrorsApi {
  constructor(private readonly transport: Transport) {}

  async find(location: string): Promise<Mirror | undefined> {
    try {
      return await this.transport.call(mirrorOperations.findMirror, { location });
    } catch (error) {
      if (hasCode(error, 'unknown_location')) return undefined;
      throw error;
    }
  }

  open(state: string, location: string): Promise<Mirror> {
    return this.transport.call(mirrorOperations.openMirror, { state, location });
  }

  copyPulled(state: string, file: Uint8Array | undefined, copy: PulledCopy): Promise<CopyOutcome> {
    return this.transport.call(mirrorOperations.copyPulled, { ...copy, state, file: file ?? NO_STATE });
  }

  copyListed(state: string, file: Uint8Array | undefined, copy: ListedCopy): Promise<CopyOutcome> {
    return this.transport.call(mirrorOperations.copyListed, { ...copy, state, file: file ?? NO_STATE });
  }

  confirm(state: string, location: string, listed: string): Promise<Mirror> {
    return this.transport.call(mirrorOperations.confirmListed, { state, location, listed });
  }

  /** The edit becomes a version when a copy shows that the backend holds this file. */
  exportStaged(state: string, edit: string): Promise<Uint8Array> {
    return this.transport.call(mirrorOperations.exportStaged, { state, edit });
  }

  migrate(state: string, migration: Migration): Promise<Mirror> {
    return this.transport.call(mirrorOperations.migrate, { ...migration, state });
  }

  undoMigration(
    state: string,
    file: Uint8Array,
    terms: { location: string; lockId: string },
  ): Promise<Mirror> {
    return this.transport.call(mirrorOperations.undoMigration, { ...terms, state, file });
  }
}
