import { isDeepStrictEqual } from 'node:util';
import {
  editOperations,
  stateOperations,
  type EditOutcome,
  type ImportOutcome,
  type RollbackOutcome,
} from '#contract';
import { selectObjects } from '#features/states';
import { setTaint } from '../../../libs/features/states/edits.js';
import { CANARY } from '../model/disclosure.js';
import { parseState, THING, type Things } from '../model/state-file.js';
import type { Change, Moment } from '../model/state-model.js';
import { wasLocked, type Attempt, type Command, type Envelope } from './command.js';

const reason = `${CANARY}reason`;

/** The rules of an edit that was previewed on the newest version, and is to leave these objects. */
function editRules({ state }: Envelope, type: string, things: Things) {
  const expectedVersion = state.now.version;
  const lineage = state.versions.at(-1)!.file!.lineage;
  return {
    terms: { expectedVersion, reason },
    permits: (change: Change, { lock, version }: Moment) =>
      change.type === type &&
      !lock &&
      version === expectedVersion &&
      isDeepStrictEqual(parseState(change.bytes), { things, lineage, serial: state.highestSerial + 1 }),
    promises: ({ version }: { version: number }) =>
      version === expectedVersion + 1 && isDeepStrictEqual(state.versions[version - 1]?.file?.things, things),
    refusals: {
      state_locked: wasLocked,
      state_changed: () => state.now.version > expectedVersion,
      state_deleted: ({ sometime }: Attempt) => sometime(({ current }) => !current),
    },
  };
}

export function flipTaint(on: Envelope, name: string): Command<EditOutcome> {
  const { things } = on.state.versions.at(-1)!.file!;
  const tainted = !things[name]!.tainted;
  const operation = tainted ? 'taint' : 'untaint';
  const { terms, ...rules } = editRules(on, 'StateEdited', {
    ...things,
    [name]: { ...things[name]!, tainted },
  });
  return {
    ...on,
    ...rules,
    name: operation,
    perform: ({ ledger }, caller) =>
      setTaint(ledger, on.state.name, caller, {
        ...terms,
        operation,
        select: (entries) => selectObjects(entries, [`${THING}.${name}`]),
      }),
  };
}

export function rollback(on: Envelope, to: number): Command<RollbackOutcome> {
  const { terms, ...rules } = editRules(on, 'StateRolledBack', on.state.versions[to - 1]!.file!.things);
  return {
    ...on,
    ...rules,
    name: 'rollback',
    perform: ({ ask }, caller) =>
      ask(editOperations.rollBack, caller, { ...terms, state: on.state.name, version: to }),
  };
}

export function importFile(on: Envelope, file: Buffer, replace: boolean): Command<ImportOutcome> {
  const { name, versions } = on.state;
  return {
    ...on,
    name: 'import',
    perform: ({ ask }, caller) => ask(stateOperations.importState, caller, { state: name, file, replace }),
    permits: ({ type, bytes }, { lock, current }) =>
      type === 'StateImported' && bytes!.equals(file) && !lock && (replace || !current),
    promises: ({ version }) => versions[version - 1]?.bytes.equals(file),
    refusals: {
      state_locked: wasLocked,
      state_not_empty: ({ sometime }) => !replace && sometime(({ current }) => current),
    },
  };
}
