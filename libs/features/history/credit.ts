import type { Authorship, ChangeOrigin, FieldChange } from '#contract';
import type { StateReader } from '#redaction';
import type { Revision } from './revision.js';
import type { RevisionPair } from './revisions.js';

/** Who made a change to the real object before a version took it in. */
export type Credit = Omit<Authorship, 'version'> & ChangeOrigin;

/** Gives no credit for a change that is the version's own. */
export type CreditOf = (change: Pick<FieldChange, 'path' | 'property'>) => Credit | undefined;

/** Tells which of a revision's changes have another author than the version's. Drift builds on history, so it is passed in. */
export type CreditChanges = (
  reader: StateReader,
  revision: Revision,
  pair: RevisionPair,
) => Promise<CreditOf>;
