import type { CommandContext, Handler } from '#bus';
import {
  doubtOperations,
  editOperations,
  mirrorOperations,
  orphanOperations,
  recoveryOperations,
  stateOperations,
  workspaceOperations,
  type Operation,
} from '#contract';
import { LedgerError, mayOn, type Principal } from '#core';
import { openDoubts } from '#features/recovery';
import { findRecordedRun, isUnsettled, OF_RUN, runsOf } from '#features/runs';
import {
  APPLY_OPERATION,
  engineOperations,
  stateHead,
  UNKNOWN_OPERATION,
  type LockRequest,
  type StateDecision,
  type WriteStanding,
} from '#features/states';
import { cloudOperations, defaultStateOf } from '#features/workspaces';
import { readAdoption } from '#recording';
import type { Ledger } from '#store';
import { mayLock, standingOfWrite, type Writer } from './domain/writes.js';
import { protectionsOf } from './protections.js';

/** As much of each guarded operation's input as a guard reads. */
interface Input {
  readonly state: string;
  readonly id: string;
  readonly lock: LockRequest;
  readonly file: Buffer;
  readonly dismiss?: boolean;
  readonly organization: string;
  readonly name: string;
}

type Guard = (context: CommandContext<unknown>, input: Input) => Promise<void>;

const isProtected = async (ledger: Ledger, state: string): Promise<boolean> =>
  (await protectionsOf(ledger, state)).length > 0;

const isCleared = async (ledger: Ledger, runId: string | undefined): Promise<boolean> =>
  runId !== undefined && (await runsOf(ledger).load(runId)).head.clearance !== undefined;

async function writerOf(ledger: Ledger, caller: Principal, state: string): Promise<Writer> {
  const { actor, runId } = caller;
  return {
    actor,
    runId,
    isAdmin: mayOn(caller, 'administer', state),
    isCleared: await isCleared(ledger, runId),
  };
}

function refused(state: string, rule: string, remedy: string): LedgerError {
  return new LedgerError('forbidden', 'state_protected', `${state} is protected, so ${rule}.`, { remedy });
}

const ASK_AN_ADMIN = 'Ask an admin, or make the change in the configuration and have its plan approved.';

async function needsAdmin({ ledger, caller }: CommandContext<unknown>, state: string): Promise<boolean> {
  return !mayOn(caller, 'administer', state) && isProtected(ledger, state);
}

const guardEdit: Guard = async (context, { state }) => {
  if (await needsAdmin(context, state)) throw refused(state, 'only an admin may edit it', ASK_AN_ADMIN);
};

const guardLock: Guard = async ({ ledger, caller }, { state, lock }) => {
  if (!(await isProtected(ledger, state))) return;
  if (mayLock(await writerOf(ledger, caller, state), lock.operation)) return;
  // The engine repeats a request whose answer it missed.
  if ((await stateHead(ledger, state)).lock?.id === lock.id) return;
  if (lock.operation === UNKNOWN_OPERATION) {
    throw refused(
      state,
      "only a recorded run may lock it: a workspace's lock does not say what it is for",
      'Use "tfledger plan" and "tfledger apply". To only look, add -lock=false.',
    );
  }
  if (lock.operation !== APPLY_OPERATION) throw refused(state, 'only an admin may edit it', ASK_AN_ADMIN);
  throw refused(
    state,
    'it takes only an apply that tfledger has cleared',
    'Run "tfledger plan", have it approved, and then run "tfledger apply --approved RUN".',
  );
};

const guardRecovery: Guard = async (context, { id, dismiss }) => {
  const { ledger, read } = context;
  const run = await findRecordedRun(await read(OF_RUN), id);
  if (dismiss || run.head.clearance || !isUnsettled(run.head) || !(await needsAdmin(context, run.state)))
    return;
  // Such a lock is older than the protection.
  const { lock } = await stateHead(ledger, run.state);
  if (lock?.runId === run.id && lock.operation === APPLY_OPERATION) return;
  throw refused(
    run.state,
    'only an admin may recover a run that was not approved',
    'Ask an admin to run this.',
  );
};

const guardAdoption: Guard = async (context, { state, file }) => {
  const { ledger } = context;
  const { objects, preview } = readAdoption(file);
  if (preview || !(await needsAdmin(context, state))) return;
  const chosen = new Set(objects.map(({ doubt }) => doubt));
  const doubts = (await openDoubts(ledger, await stateHead(ledger, state))).filter(({ id }) =>
    chosen.has(id),
  );
  for (const runId of new Set(doubts.map(({ run }) => run))) {
    if (!(await isCleared(ledger, runId)))
      throw refused(
        state,
        'only an admin may adopt what an unapproved run made',
        'Ask an admin to run this.',
      );
  }
};

/** Or the name of a protected state could be made to lead to an open one. */
const guardBinding: Guard = async (context, input) => {
  for (const state of [input.state, defaultStateOf(input)]) await guardEdit(context, { ...input, state });
};

/** Every operation that can make a version, take one away or move the state, but for the engine's write. */
const GUARDS = new Map<Operation, Guard>([
  [engineOperations.lock, guardLock],
  [recoveryOperations.recover, guardRecovery],
  [doubtOperations.adoptObjects, guardAdoption],
  [workspaceOperations.bindWorkspace, guardBinding],
  [workspaceOperations.unbindWorkspace, guardBinding],
  ...[
    engineOperations.delete,
    cloudOperations.delete,
    stateOperations.deleteState,
    stateOperations.importState,
    editOperations.taint,
    editOperations.untaint,
    editOperations.rollBack,
    orphanOperations.forgetOrphans,
    mirrorOperations.migrate,
    mirrorOperations.undoMigration,
  ].map((operation: Operation) => [operation, guardEdit] as const),
]);

/** Puts the rules for protected states before the handlers of other features. */
export function guardingProtectedStates(handlers: readonly Handler[]): Handler[] {
  return handlers.map((handler): Handler => {
    const guard = GUARDS.get(handler.operation);
    if (!guard || handler.kind !== 'command') return handler;
    return {
      ...handler,
      async handle(context: CommandContext<unknown>, input: object) {
        await guard(context, input as Input);
        return handler.handle(context, input);
      },
    };
  });
}

/** A write is judged inside its decision, since a refused one is kept. */
export async function judgeWrite(
  { ledger, name, head }: StateDecision,
  caller: Principal,
): Promise<WriteStanding> {
  return (await isProtected(ledger, name))
    ? standingOfWrite(await writerOf(ledger, caller, name), head.lock)
    : 'allowed';
}
