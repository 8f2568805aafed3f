import type { CommandContext } from '#bus';
import type { RebuildReport } from '#contract';
import { requireKnownState } from '#store';

interface Rebuild {
  readonly state?: string;
}

export async function rebuild(
  { models, caller, read }: CommandContext<Rebuild>,
  { state }: Rebuild,
): Promise<RebuildReport> {
  if (state !== undefined) requireKnownState((await read({ evenSetAside: true })).tables, caller, state);
  const events = await models.rebuild(state);
  const setAside = [...models.setAside().keys()].filter((name) => name === (state ?? name));
  return { events, setAside: setAside.length > 0 ? setAside.sort() : undefined };
}
