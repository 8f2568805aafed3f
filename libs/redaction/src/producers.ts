import { sql } from 'kysely';
import { EVERY_STATE, isJsonObject, orUndefined, type JsonValue, type Principal } from '#core';
import {
  ALIASES,
  aliasesOf,
  isAmong,
  partitionsWithAlias,
  precompiled,
  reachedBy,
  withinScope,
  type Partitions,
  type Tables,
} from '#store';
import {
  cloudWorkspace,
  DEFAULT_WORKSPACE,
  isAtHcpTerraform,
  locateState,
  valueAt,
  workspaceLocation,
} from '#terraform';
import type { Subject } from './finding/subject.js';
import { db } from './tables.js';

const LOCATION = 'location:';

/** No state has such a name, as a location has a doubled slash. */
export const aliasOfLocation = (location: string): string => LOCATION + location;

/** The location in a source that is one. */
export function locationIn(source: string): string | undefined {
  return source.startsWith(LOCATION) && source.includes('//') ? source.slice(LOCATION.length) : undefined;
}

/**
 * What a `terraform_remote_state` object reads. A *source* is a state's name or a location's alias, since the state that
 * mirrors a location may get its name later. A workspace that is read in HCP Terraform may have a copy here, with the same secrets.
 */
export function sourcesOfRemoteState(attributes: JsonValue, { orItsCopy = false } = {}): string[] {
  const [type, config, workspace] = ['backend', 'config', 'workspace'].map((name) =>
    valueAt(attributes, [name]),
  );
  if (!isJsonObject(config)) return [];
  const path = typeof config.address === 'string' ? /\/state\/([^?#]+)/.exec(config.address)?.[1] : undefined;
  const name = path && orUndefined(() => decodeURIComponent(path).normalize('NFC'));
  const context = { workspace: (typeof workspace === 'string' && workspace) || DEFAULT_WORKSPACE };
  const backend = { type: typeof type === 'string' ? type : '', config };
  const cloud = cloudWorkspace(backend, context);
  if (isAtHcpTerraform(backend) && !orItsCopy) return [];
  if (cloud) return [`${cloud.organization}/${cloud.name}`, aliasOfLocation(workspaceLocation(cloud))];
  const location = backend.type && locateState(backend, context)?.location;
  return [name, location && aliasOfLocation(location)].filter((source): source is string => Boolean(source));
}

/** The states that a source stands for. A location has several if it was purged and mirrored again. */
export function statesOfSource(tables: Tables, source: string): string[] {
  return locationIn(source) === undefined ? [source] : partitionsWithAlias(tables, source);
}

/** The sources that stand for any of these states. */
export function sourcesOfStates(tables: Tables, states: readonly string[]): string[] {
  return [...states, ...aliasesOf(tables, states, LOCATION)];
}

/** A state shares the secrets of those that it reads, as outputs lose their marks on the way; with `run`, only in that run. */
export function rememberSource(tables: Tables, state: string, source: string, run = ''): void {
  tables.run(db.insertInto('secret_sources').orIgnore().values({ state, run, producer: source }));
}

export function rememberProducer(tables: Tables, state: string, { type, value }: Subject, run = ''): void {
  for (const source of type === 'terraform_remote_state'
    ? sourcesOfRemoteState(value, { orItsCopy: true })
    : [])
    rememberSource(tables, state, source, run);
}

const PRODUCER = sql<string>`coalesce(aliases.partition, secret_sources.producer)`;
const reads = db.selectFrom('secret_sources').leftJoin(ALIASES, 'alias', 'producer');

export function consumersOf(tables: Tables, producer: string): string[] {
  const sources = sourcesOfStates(tables, [producer]);
  return tables.column(
    db.selectFrom('secret_sources').select('state').distinct().where(isAmong('producer', sources)),
  );
}

/** Each state with each that it reads. */
export function readsOfStates(tables: Tables): { state: string; source: string }[] {
  return tables.all(reads.select(['state', PRODUCER.as('source')]).where('run', '=', ''));
}

const producersInRun = precompiled(({ state, run }: { state: string; run: string }) =>
  reads.select(PRODUCER.as('source')).where('state', '=', state).where('run', '=', run),
);

/** The states that a state reads or, with `run`, that its plan does. */
export function producersOf(tables: Tables, state: string, run = ''): string[] {
  return tables.column(producersInRun({ state, run }));
}

/** The states of `first`, and all that they read in turn. */
function withProducers(first: ReturnType<typeof sql>, runs: readonly string[]): Partitions {
  return sql`name IN (
    WITH RECURSIVE sources(source) AS (
      ${first}
      UNION
      SELECT ${PRODUCER} FROM sources JOIN secret_sources ON state = source LEFT JOIN ${ALIASES} ON alias = producer
      WHERE run IN (${sql.join(runs)})
    ) SELECT source FROM sources)`;
}

/** A state, and those whose secrets it inherits; with `run`, also through that run's plan. */
export function stateAndProducers(state: string, run = ''): Partitions {
  return withProducers(sql`SELECT ${state}`, ['', run]);
}

/** The states whose secrets any in a scope inherits. */
export function producersOfScope(caller: Principal, scope: string = EVERY_STATE): Partitions {
  const direct = reads
    .select(PRODUCER.as('source'))
    .where('run', '=', '')
    .where(reachedBy(caller))
    .where(withinScope(scope));
  return withProducers(sql`SELECT source FROM ${direct}`, ['']);
}

/** The states, and all that inherit secrets from one of them. */
export function withConsumers(tables: Tables, states: readonly string[]): Set<string> {
  const found = new Set(states);
  for (let newest = states; newest.length > 0;) {
    const consumers = db.selectFrom('secret_sources').select('state').distinct().where('run', '=', '');
    const direct = tables.column(consumers.where(isAmong('producer', sourcesOfStates(tables, newest))));
    newest = direct.filter((state) => !found.has(state));
    for (const state of newest) found.add(state);
  }
  return found;
}
