import { EVERY_STATE, hasCode, inScope, LedgerError, parseTime } from '#core';
import { openVersion, projectedHead, requireCopied, versionThen } from '#features/states';
import type { RawRead, Reader, Redactor } from '#redaction';
import { isState, listPartitions, partitionsInScope, requireKnownState } from '#store';
import type { ReadableState } from '#terraform';
import type { Place } from './across-cursor.js';

export interface Choice {
  readonly scope?: string;
  /** This state alone, as `show` would read it: `at` may be a version, and its trouble is an error. */
  readonly state?: string;
  readonly at?: string;
}

export interface OpenState {
  readonly state: string;
  readonly version: number;
  readonly file: ReadableState;
  readonly redactor: Redactor;
}

/** One state's trouble must not cost the others their answer. */
export const UNREADABLE = [
  'event_damaged',
  'state_opaque',
  'payload_damaged',
  'history_damaged',
  'state_set_aside',
  'state_purged',
  'key_destroyed',
];

export function timeAcrossStates(at: string | undefined, now: Date): string | undefined {
  if (at === undefined) return undefined;
  if (!/^\d+$/.test(at)) return parseTime(at, now);
  throw new LedgerError('invalid', 'version_across_states', `Each state has its own version ${at}.`, {
    remedy:
      'Across states, give a time such as 2026-03-01T14:30Z, or an age such as 2d. For a version, name one state.',
  });
}

/** The one version of each chosen state that a question is about. */
export class ScopeVersions {
  private readonly time: string | undefined;

  constructor(
    private readonly reader: Reader,
    private readonly choice: Choice,
    private readonly read?: RawRead['data'],
  ) {
    if (choice.state === undefined) this.time = timeAcrossStates(choice.at, reader.now);
    else requireKnownState(reader.tables, reader.caller, choice.state);
  }

  /** In the order of their names. */
  statesFrom(first: string): string[] {
    const { tables, caller } = this.reader;
    const { scope = EVERY_STATE, state } = this.choice;
    const names = state === undefined ? listPartitions(tables, partitionsInScope(caller)) : [state];
    return names.filter((name) => name >= first && isState(name) && inScope(scope, name)).sort();
  }

  /** Undefined for a state that did not exist at the time, or that cannot be read, which the answer then says. */
  async open({ state, version: pinned }: Place): Promise<OpenState | undefined> {
    const { reader, choice } = this;
    if (choice.state !== undefined) return this.openAt(state, pinned ? String(pinned) : choice.at);
    if (reader.unread.has(state)) return undefined;
    try {
      const version = pinned || this.versionInUse(state);
      return version ? await this.openAt(state, String(version)) : undefined;
    } catch (error) {
      // A pinned version is unknown once its state is purged.
      if (!hasCode(error, ...UNREADABLE, 'unknown_version')) throw error;
      reader.noteUnread(state);
      return undefined;
    }
  }

  /** 0 for none. */
  private versionInUse(state: string): number {
    const { tables } = this.reader;
    const { version, deleted } = versionThen(tables, state, this.time);
    if (version === 0) requireCopied(state, projectedHead(tables, state)?.mirror);
    return deleted ? 0 : version;
  }

  private async openAt(state: string, at: string | undefined): Promise<OpenState> {
    const { content, redactor } = await openVersion(this.reader.on(state), at, this.read);
    return { state, version: content.version, file: content.state, redactor };
  }
}
