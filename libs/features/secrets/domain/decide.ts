import type { SecretEventType, SecretItem } from './events.js';

/** What a secret's history says so far. */
export interface KnownSecret {
  /** Of the last value written; undefined when none was, or it was cleared since. */
  readonly print?: string;
  readonly cleared: boolean;
  /** Whether it was found unreadable since it was last written, and if so by which run, when it was one. */
  readonly unreadable: boolean;
  readonly unreadableRun?: string;
}

/**
 * `value`: a real value stands there. `masked`: a version newly holds a placeholder.
 * `masked-read`: a refresh got one, which every refresh will. `absent`: nothing stands there.
 */
export interface SecretObservation extends SecretItem {
  readonly saw: 'value' | 'masked' | 'masked-read' | 'absent';
}

export function decideSecretEvent(
  known: KnownSecret | undefined,
  { saw, print }: SecretObservation,
  runId?: string,
): SecretEventType | undefined {
  switch (saw) {
    case 'value':
      return known?.print === print ? undefined : 'SecretWritten';
    case 'masked':
      // The run's refresh and the version that it then wrote are one read.
      return runId !== undefined && known?.unreadableRun === runId ? undefined : 'SecretUnreadable';
    case 'masked-read':
      return known?.unreadable ? undefined : 'SecretUnreadable';
    case 'absent':
      return known && !known.cleared ? 'SecretCleared' : undefined;
  }
}
