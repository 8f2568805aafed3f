import type { Recorded } from '#core';
import type { UnitDependency } from '#recording';
import { aliasOfLocation } from '#redaction';
import { fromJson, toJson, type Projection, type Tables } from '#store';
import { isRunEvent, type RunEvent } from '../domain/events.js';
import { isFromOtherBranch } from './branches.js';
import { db } from './tables.js';

/** A Terragrunt `dependency` block, with the source that it reads. */
export interface DependencySource {
  readonly name: string;
  readonly source: string;
}

export function sourcesOfDependencies(dependencies: readonly UnitDependency[]): DependencySource[] {
  return dependencies.flatMap(({ name, state, location }) => {
    // A workspace has both, as it may be bound to another state.
    const sources = [state?.normalize('NFC'), location && aliasOfLocation(location)];
    return sources.flatMap((source) => (source ? [{ name, source }] : []));
  });
}

/** Those that the run's plan was made with. Undefined outside Terragrunt, and where the runner could not learn them. */
export function dependenciesOfRun(tables: Tables, run: string): DependencySource[] | undefined {
  const [list] = tables.column(db.selectFrom('run_dependencies').select('list').where('run', '=', run));
  return list === undefined ? undefined : sourcesOfDependencies(fromJson(list));
}

/**
 * All the dependencies of the state from this event on, if it settles them: when a run starts or, from another branch,
 * when its apply does.
 */
export function dependenciesThatCount(
  tables: Tables,
  event: Recorded<RunEvent> & { readonly runId: string },
): DependencySource[] | undefined {
  if (event.type === 'ApplyStarted') return dependenciesOfRun(tables, event.runId);
  if (event.type !== 'RunStarted' || isFromOtherBranch(tables, event.runId)) return undefined;
  return event.data.terragrunt ? dependenciesOfRun(tables, event.runId) : [];
}

export const dependenciesProjection: Projection = {
  revision: 1,
  onEvent({ event }, { tables }) {
    if (!isRunEvent(event) || (event.type !== 'RunStarted' && event.type !== 'RunContinued')) return;
    const list = event.data.terragrunt?.dependencies;
    if (!list) return;
    // A saved plan has the inputs of the job that made it, which comes first.
    const row = { run: event.runId, state: event.state, list: toJson(list) };
    tables.run(db.insertInto('run_dependencies').orIgnore().values(row));
  },
};
