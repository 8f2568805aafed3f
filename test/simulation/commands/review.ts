import { isDeepStrictEqual } from 'node:util';
import { protectionOperations, reviewOperations, type ApplyClearance } from '#contract';
import { CANARY } from '../model/disclosure.js';
import type { RunModel } from '../model/run-model.js';
import type { Command, Envelope } from './command.js';

export function protect(on: Envelope): Command<unknown> {
  return {
    ...on,
    name: 'protect',
    perform: ({ ask }, caller) =>
      ask(protectionOperations.protect, caller, { scope: on.state.name, approvals: 1 }),
    promises: () => on.state.protection.isOn,
  };
}

export function review(on: Envelope, plan: RunModel, approves: boolean): Command<unknown> {
  const isOwn = approves && on.sender.actor === plan.actor;
  const operation = approves ? reviewOperations.approveRun : reviewOperations.rejectRun;
  return {
    ...on,
    name: approves ? 'approve' : 'reject',
    perform: ({ ask }, caller) => ask(operation, caller, { id: plan.id, reason: `${CANARY}reason` }),
    promises: () => !isOwn,
    refusals: { not_an_approver: () => isOwn, not_reviewable: () => plan.wasSpent },
  };
}

export function clear(on: Envelope, plan: RunModel): Command<ApplyClearance> {
  const run = on.sender.run!.model;
  return {
    ...on,
    name: 'clear',
    perform: ({ ask }, caller) => ask(reviewOperations.clearApply, caller, { id: run.id, approved: plan.id }),
    promises: ({ cleared }) =>
      cleared === isDeepStrictEqual(run.creates, plan.creates) && (!cleared || run.isCleared),
    refusals: {
      // These only say no. The model judges each yes when it is committed.
      not_approved: () => true,
      plan_rejected: () => plan.wasRejected,
      approval_spent: () => plan.wasSpent,
      not_applying: () => !run.isCleared,
    },
  };
}
