import { sql } from 'kysely';
import type { QueryOptions } from '#bus';
import type { Mirror } from '#contract';
import { LedgerError, reaches, scopesWith, type Principal } from '#core';
import { commitToState, stateHead, type StateHead } from '#features/states';
import { aliasOfLocation, type Reader } from '#redaction';
import { partitionsWithAlias, type Ledger, type Projection } from '#store';
import { decideMirror, locationOf } from './domain/binding.js';

/** The index knows every state that ever had a location, whether or not that state is projected. */
export const locationsProjection: Projection = {
  revision: 1,
  aliases: { StateMirrored: ({ location }: { location?: string }) => location && aliasOfLocation(location) },
};

export const FROM_THE_INDEX: QueryOptions = { concerns: () => sql`FALSE`, anyState: true };

export function mirrorOf(state: string, head: StateHead): Mirror {
  const { mirror, latest } = head;
  return {
    state,
    location: locationOf(head) ?? '',
    migrated: mirror === undefined,
    version: latest?.version ?? 0,
    checkedAt: mirror?.checkedAt,
    listed: mirror?.listed,
  };
}

/** All scopes at once: whoever has two must not trust a name that someone with only one of them chose. */
function namingScope(caller: Principal): string {
  return scopesWith(caller, 'plan').join(', ') || scopesWith(caller, 'query').join(', ');
}

/** A purge frees a location. Of two names that took one at the same moment, the first in the log has it. */
async function mirrorAt(reader: Reader, location: string): Promise<Mirror | undefined> {
  for (const state of partitionsWithAlias(reader.tables, aliasOfLocation(location))) {
    const head = await reader.inspect((ledger) => stateHead(ledger, state));
    if (locationOf(head) !== location) continue;
    const scope = namingScope(reader.caller);
    const namedWithin = head.mirror?.namedWithin;
    if (reaches(reader.caller, state))
      return { ...mirrorOf(state, head), namedWithin: namedWithin === scope ? undefined : namedWithin };
    const message = `${location} is mirrored under a name that this token does not reach.`;
    throw new LedgerError('forbidden', 'out_of_scope', message, {
      remedy: 'Use a token whose scope covers it.',
    });
  }
  return undefined;
}

export async function findMirror(
  reader: Reader,
  { location }: { readonly location: string },
): Promise<Mirror> {
  const mirror = await mirrorAt(reader, location);
  if (mirror) return mirror;
  throw new LedgerError('not-found', 'unknown_location', `No state has the history of ${location}.`, {
    remedy: 'Run tfledger mirror, or tfledger plan in its directory.',
  });
}

export async function openMirror(
  ledger: Ledger,
  caller: Principal,
  { state, location }: { readonly state: string; readonly location: string },
  read: () => Promise<Reader>,
): Promise<Mirror> {
  const requireNoOtherName = async (): Promise<void> => {
    const other = (await mirrorAt(await read(), location))?.state ?? state;
    if (other === state) return;
    throw new LedgerError(
      'conflict',
      'other_name',
      `${location} is mirrored as ${other}, and not as ${state}.`,
      {
        remedy: 'Leave the name out, or use that one.',
      },
    );
  };
  await requireNoOtherName();
  const { head, events } = await commitToState(ledger, state, caller, (head) =>
    decideMirror(state, head, location, namingScope(caller)),
  );
  if (events.length > 0) await requireNoOtherName();
  return mirrorOf(state, head);
}
