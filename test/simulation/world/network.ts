import assert from 'node:assert';
import { requireWithinRun, type Principal } from '#core';
import { runTokenAuthenticator } from '#features/runs';
import type { Command } from '../commands/command.js';
import { isWriter } from '../model/protection-model.js';
import { isFault, type Services } from './server.js';
import type { World } from './world.js';

const MAX_ATTEMPTS = 5;

/** With neither field the client gave up, and does not know what became of its request. */
export interface Reply<Result> {
  readonly accepted?: { readonly result: Result };
  readonly refused?: string;
}

async function callerOf({ ledger }: Services, command: Command<unknown>): Promise<Principal> {
  const { actor, run } = command.sender;
  if (!run) return { actor, role: isWriter(actor) ? 'writer' : 'admin', scope: '*' };
  const caller = await runTokenAuthenticator(ledger)(run.token);
  assert(caller, 'The token of a run that had started was not recognised.');
  requireWithinRun(caller, { state: command.state.name, isDeposit: command.isDeposit ?? false });
  return caller;
}

/** Every answer is checked, also one that is then lost. */
async function serve<Result>(
  world: World,
  services: Services,
  command: Command<Result>,
): Promise<Reply<Result>> {
  const attempt = world.model.begin(command);
  let reply: Reply<Result>;
  try {
    reply = { accepted: { result: await command.perform(services, await callerOf(services, command)) } };
  } catch (error: any) {
    // The attempt stays open, because its append may still land.
    if (isFault(error)) return {};
    if (error.code === 'state_set_aside') {
      assert(services.struck.has(command.state.name), `${command.name} fails for another state's bug.`);
      world.note('setAside', command.state.name);
      return {};
    }
    if (!['run_fenced', 'state_protected'].includes(error.code) && !command.refusals?.[error.code])
      throw error;
    reply = { refused: error.code };
  }
  world.note(`${command.name} ${reply.refused ?? 'ok'}`, `${command.state.name} ${command.sender.actor}`);
  world.model.end(attempt, reply);
  return reply;
}

function sendOnce<Result>(world: World, command: Command<Result>, delayMs: number): Promise<Reply<Result>> {
  const { scheduler, clientHost } = world;
  return new Promise((resolve) => {
    const answer = (reply: Reply<Result>) =>
      void scheduler.after(clientHost, world.latencyMs(), () => resolve(reply));
    const reset = () => answer({});
    const { incarnation } = world.random.pick(world.servers);
    incarnation.resets.add(reset);
    scheduler.after(incarnation, delayMs, () => {
      const served = incarnation.services ? serve(world, incarnation.services, command) : Promise.resolve({});
      served.then((reply) => {
        incarnation.resets.delete(reset);
        answer(world.strikes('lostReply', command.name) ? {} : reply);
      }, world.fail);
    });
  });
}

/** Sends a command to any server, and again to any until it is answered. */
export async function send<Result>(world: World, command: Command<Result>): Promise<Reply<Result>> {
  // An engine whose retries are used up leaves its LOCK in doubt.
  const attempts =
    /\block$/.test(command.name) && !command.sender.run ? world.random.pick([1, MAX_ATTEMPTS]) : MAX_ATTEMPTS;
  for (let attempt = 0; attempt < attempts; attempt++) {
    // A copy that a proxy held on to may arrive after the client's later requests.
    if (world.strikes('repeatedRequest', command.name))
      void sendOnce(world, command, world.random.below(200));
    const reply = await sendOnce(world, command, world.latencyMs() + attempt * 60);
    if (reply.accepted || reply.refused) return reply;
  }
  world.note('gaveUp', command.name);
  return {};
}
