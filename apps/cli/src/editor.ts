import type { LedgerClient } from '#client';
import type { EditTerms } from '#contract';
import { hasCode, LedgerError } from '#core';
import type { MirroredState, Place } from '#recorder';
import { withLedger, type Connection } from './connection.js';
import { chdirIn, type CommonOptions } from './options.js';
import { onStandardError, placeOf, runSettings } from './run-settings.js';

interface Outcome {
  readonly version?: number;
  readonly staged?: string;
}

/** Changes a state wherever it lives. */
export interface Editor {
  readonly client: LedgerClient;
  /** Makes the edit, and resolves once the state's backend holds it. */
  readonly commit: <Result extends Outcome>(
    edit: (terms: Pick<EditTerms, 'stage'>) => Promise<Result>,
  ) => Promise<Result>;
}

/** Where the engine is to run, and its arguments. */
export interface EngineSite {
  readonly place: Place;
  readonly words: readonly string[];
}

/** `use` gets undefined if the directory is not the state's. */
export async function inDirectoryOf<Result>(
  connection: Connection,
  mirror: { readonly state: string; readonly location: string },
  { place, words }: EngineSite,
  use: (mirrored: MirroredState | undefined) => Promise<Result>,
): Promise<Result> {
  const { EngineArguments, withMirroredState } = await import('#recorder');
  const settings = onStandardError(runSettings(connection, {}, place));
  return withMirroredState(settings, mirror, EngineArguments.parse(words), use);
}

export async function locationOf({ states }: LedgerClient, state: string): Promise<string | undefined> {
  try {
    return (await states.get(state)).mirror?.location;
  } catch (error) {
    if (hasCode(error, 'unknown_state')) return undefined;
    throw error;
  }
}

/** For a mirrored state, it first brings the copy up to date. `words` may have the engine's -chdir and variables. */
export function withEditor<Result>(
  options: CommonOptions,
  state: string,
  use: (editor: Editor) => Promise<Result>,
  words: readonly string[] = [],
): Promise<Result> {
  return withLedger(options, async (connection) => {
    const { client } = connection;
    const location = await locationOf(client, state);
    if (location === undefined) return use({ client, commit: (edit) => edit({}) });

    const site = { place: placeOf(await chdirIn(words)), words };
    return inDirectoryOf(connection, { state, location }, site, async (mirrored) => {
      if (!mirrored) {
        throw new LedgerError(
          'conflict',
          'state_mirrored',
          `${state} lives at ${location}, where only the engine can write.`,
          {
            remedy: 'Run this in the directory whose backend that is, with its credentials.',
          },
        );
      }
      if (mirrored.isCopied) await mirrored.copy();
      return use({
        client,
        async commit(edit) {
          mirrored.requireCopied();
          const outcome = await edit({ stage: true });
          return outcome.staged
            ? { ...outcome, staged: undefined, version: await mirrored.pushStaged(outcome.staged) }
            : outcome;
        },
      });
    });
  });
}
