import { isDeepStrictEqual } from 'node:util';
import {
  driftOperations,
  resourceOperations,
  runOperations,
  secretOperations,
  stateOperations,
  type Operation,
} from '#contract';
import { showsNoSecret } from '../model/disclosure.js';
import type { Model } from '../model/model.js';
import type { RunModel } from '../model/run-model.js';
import { THING } from '../model/state-file.js';
import type { Attempt, Command, Envelope } from './command.js';

type Ask = (ask: (operation: Operation, input?: object) => Promise<any>) => Promise<any>;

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
      ask((operation, input) =>
        services.ask(operation, { ...caller, role: 'reader' }, { state: on.state.name, ...input }),
      ),
    promises: (answer, attempt) => showsNoSecret(answer) && isTrue(answer, attempt),
    refusals: { unknown_state: ({ sometime }) => sometime((moment) => moment === on.state.moments[0]) },
  };
}

export function summary(on: Envelope) {
  return query(
    on,
    'summary',
    (ask) => ask(stateOperations.getState),
    (shown, { sometime }) =>
      sometime(
        ({ version, lock, current }) =>
          shown.version === version &&
          shown.lock?.id === lock?.id &&
          shown.deleted === (version > 0 && !current),
      ),
  );
}

/** The list of all states is true of this one, whichever of them are set aside. */
export function listed(on: Envelope) {
  return query(
    on,
    'listed',
    (ask) => ask(stateOperations.listStates, { state: undefined, all: true }),
    ({ items }, { sometime }) => {
      const shown = items.find(({ name }: any) => name === on.state.name);
      return sometime(
        ({ version, lock }) => (shown?.version ?? 0) === version && shown?.lock?.id === lock?.id,
      );
    },
  );
}

export function versions(on: Envelope) {
  return query(
    on,
    'versions',
    (ask) => ask(stateOperations.listVersions),
    ({ items }, { sometime }) => sometime(({ version }) => version === items.length),
  );
}

export function rejected(on: Envelope) {
  return query(
    on,
    'rejected',
    (ask) => ask(stateOperations.listRejectedWrites),
    ({ items }, { sometime }) => sometime(({ rejected }) => rejected === items.length),
  );
}

export function show(on: Envelope, version: number, name: string) {
  const { attributes, tainted } = on.state.versions[version - 1]!.file!.things[name]!;
  const terms = { at: String(version), address: `${THING}.${name}` };
  return query(
    on,
    'show',
    (ask) => ask(resourceOperations.showObjects, terms),
    ({ items: [shown] }) =>
      isDeepStrictEqual([shown.attributes.size, shown.tainted], [attributes.size, tainted]),
  );
}

export function blame(on: Envelope, version: number, name: string) {
  const { size } = on.state.versions[version - 1]!.file!.things[name]!.attributes;
  return query(
    on,
    'blame',
    (ask) => ask(resourceOperations.blame, { address: `${THING}.${name}` }),
    ({ items }) => items.some(({ after }: any) => after === size),
  );
}

export function calls(on: Envelope, run: RunModel) {
  const count = () => run.sent.slice(0, run.stored).filter(({ type }) => type === 'CallStarted').length;
  const before = count();
  return query(
    on,
    'calls',
    (ask) => ask(runOperations.listCalls, { id: run.id }),
    ({ items }) => items.length >= before && items.length <= count(),
  );
}

/** Both wait for their reactor, which must by then have written what it owed. */
export function findings(on: Envelope, { owed, derived }: Model) {
  const owedBefore = [...owed.keys()].filter((name) => owed.get(name) === on.state);
  return query(
    on,
    'findings',
    async (ask) => [
      await ask(secretOperations.listSecrets),
      await ask(driftOperations.listDrift, { all: true }),
    ],
    () => owedBefore.every((name) => derived.has(name)),
  );
}
