import assert from 'node:assert';
import type { Attempt, Command } from '../commands/command.js';
import type { Reply } from '../world/network.js';
import type { RunModel } from './run-model.js';
import { StateModel, type Change } from './state-model.js';

/**
 * What the ledger must hold. It follows the order in which the store commits, and demands that each change
 * was asked for and allowed at that moment, and that each answer was true at some moment of its request.
 */
export class Model {
  readonly states = ['prod/network', 'staging'].map((name) => new StateModel(name));
  readonly runs = new Map<string, RunModel>();
  /** The events that the reactors owe, as `TYPE STREAM REVISION` of their source, each with its state. */
  readonly owed = new Map<string, StateModel>();
  readonly derived = new Set<string>();
  /** Whether a rotation of the master key was acknowledged. */
  rotated = false;
  recordedRotations = 0;
  private readonly open = new Set<Attempt>();

  begin(command: Command<any>): Attempt {
    const { moments } = command.state;
    const first = moments.length - 1;
    const attempt: Attempt = {
      command,
      fenced: command.sender.run?.model.isOver ?? false,
      wasProtected: command.state.protection.isOn,
      sometime: (holds) => moments.slice(first).some(holds),
    };
    this.open.add(attempt);
    return attempt;
  }

  end(attempt: Attempt, { accepted, refused }: Reply<unknown>): void {
    const { command } = attempt;
    this.open.delete(attempt);
    // A jump of the clock can fence a run at any time.
    if (refused === 'run_fenced') return;
    if (refused === 'state_protected')
      return assert(command.state.protection.isOn, 'An open state is protected.');
    const isTrue = accepted
      ? command.promises(accepted.result, attempt)
      : command.refusals![refused!]!(attempt);
    assert(isTrue, `The answer to ${command.name} on ${command.state.name} is untrue: ${refused ?? 'ok'}.`);
  }

  commit(state: StateModel, change: Change): void {
    const cause = [...this.open]
      .filter(({ command }) => command.state === state && command.sender.actor === change.actor)
      .findLast((attempt) => attempt.command.permits?.(change, state.now, attempt));
    assert(cause, `No request allows this ${change.type} on ${state.name}.`);
    state.protection.check(change, state.now, cause);
    state.apply(change, cause.command);
  }
}
