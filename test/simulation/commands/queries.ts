import { isDeepStrictEqual } from 'node:util';
import type { Principal } from '#core';
import { showsNoSecret } from '../model/disclosure.js';
import type { RunModel } from '../model/run-model.js';
import { THING } from '../model/state-file.js';
import type { Services } from '../world/server.js';
import type { Attempt, Command, Envelope } from './command.js';
import * as queries from '#projections';

const ALL = { limit: 500 };

type Ask = (services: Services, request: { caller: Principal; state: string }) => Promise<any>;

/** A query by a reader, whose answer must hide every secret. */
function query(
  on: Envelope,
  name: string,
  ask: Ask,
  isTrue: (answer: any, attempt: Attempt) => unknown,
): Command<any> {
  return {
    ...on,
    name,
    perform: (services, caller) =>
      ask(services, { caller: { ...caller, role: 'reader' }, state: on.state.name }),
    promises: (answer, attempt) => showsNoSecret(answer) && isTrue(answer, attempt),
    refusals: { unknown_state: ({ sometime }) => sometime((moment) => moment === on.state.moments[0]) },
  };
}

export function summary(on: Envelope) {
  return query(
    on,
    'summary',
    async ({ models }, request) => queries.requireState(await models.current(), request),
    (shown, { sometime }) =>
      sometime(
        ({ version, lock, current }) =>
          shown.version === version &&
          shown.lock?.id === lock?.id &&
          shown.deleted === (version > 0 && !current),
      ),
  );
}

export function versions(on: Envelope) {
  return query(
    on,
    'versions',
    ({ models }, request) => queries.listVersions(models, request, ALL),
    ({ items }, { sometime }) => sometime(({ version }) => version === items.length),
  );
}

export function rejected(on: Envelope) {
  return query(
    on,
    'rejected',
    ({ models }, request) => queries.listRejectedWrites(models, request, ALL),
    ({ items }, { sometime }) => sometime(({ rejected }) => rejected === items.length),
  );
}

export function show(on: Envelope, version: number, name: string) {
  const { attributes, tainted } = on.state.versions[version - 1]!.file!.things[name]!;
  const terms = { ...ALL, at: String(version), address: `${THING}.${name}` };
  return query(
    on,
    'show',
    ({ models }, request) => queries.showObjects(models, request, terms),
    ({ items: [shown] }) =>
      isDeepStrictEqual([shown.attributes.size, shown.tainted], [attributes.size, tainted]),
  );
}

export function blame(on: Envelope, version: number, name: string) {
  const { size } = on.state.versions[version - 1]!.file!.things[name]!.attributes;
  return query(
    on,
    'blame',
    ({ models }, request) => queries.blame(models, request, { ...ALL, address: `${THING}.${name}` }),
    ({ items }) => items.some(({ after }: any) => after === size),
  );
}

export function calls(on: Envelope, run: RunModel) {
  const count = () => run.sent.slice(0, run.stored).filter(({ type }) => type === 'CallStarted').length;
  const before = count();
  return query(
    on,
    'calls',
    ({ models }, { caller }) => queries.listCalls(models, caller, run.id, ALL),
    ({ items }) => items.length >= before && items.length <= count(),
  );
}

/** Both wait for their reactor, which must by then have written what it owed. */
export function findings(on: Envelope, { owed, derived }: { owed: Set<string>; derived: Set<string> }) {
  const owedBefore = [...owed];
  return query(
    on,
    'findings',
    async ({ models, reactors }, request) => {
      await reactors.catchUp(queries.SECRETS_REACTOR);
      await reactors.catchUp(queries.DRIFT_REACTOR);
      return [
        await queries.listSecrets(models, request, ALL),
        await queries.listDrift(models, request, { ...ALL, all: true }),
      ];
    },
    () => owedBefore.every((name) => derived.has(name)),
  );
}
