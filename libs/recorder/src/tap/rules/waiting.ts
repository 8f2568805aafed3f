import { messageOf, pause } from '#core';
import type { WaitedField } from '#recording';
import {
  ANY_KEY,
  FIELDS,
  hasErrors,
  printFieldPath,
  readDiagnostics,
  withDiagnostic,
  type PluginValue,
  type ProtoMessage,
} from '#terraform';
import type { WaitRule } from '../../rules/rules.js';
import { fillUnknowns } from '../../rules/values/fill-unknowns.js';
import { observe, type Observation } from '../../rules/values/waited-fields.js';
import { Call, type Interceptor, type Next } from '../call.js';
import { within } from '../waits.js';
import { nameOf, seconds, type RuleContext } from './context.js';

/** Whether a value that was seen in an object must be kept off the terminal. */
export type IsSecret = (call: Call, object: PluginValue, observation: Observation) => boolean;

interface WaitContext extends RuleContext {
  readonly isSecret: IsSecret;
}

interface Failure {
  readonly summary: string;
  readonly detail: string;
}

const SENSITIVE = '(sensitive value)';
/** A read that is under way when the time is up may still finish. */
const GRACE_MS = 5000;
/** A longer value is left out, not cut: redaction would not recognise half a secret. */
const MAX_SEEN_LENGTH = 1000;

function fieldOf({ field, seen, status }: Observation): WaitedField {
  const shown = seen !== undefined && seen.length > MAX_SEEN_LENGTH ? `(${seen.length} characters)` : seen;
  return { path: field.path.text, pattern: field.pattern.text, seen: shown, matched: status === 'matched' };
}

/** One wait for one object. Whatever ends it, the engine gets the object, so that it stays in state. */
class Wait {
  private object: PluginValue;
  private observations: Observation[];
  private readonly over = new AbortController();

  constructor(
    private readonly rule: WaitRule,
    private readonly context: WaitContext,
    private readonly call: Call,
    private applied: ProtoMessage,
  ) {
    this.object = call.responseValue(applied, 'newState');
    this.observations = observe(this.object, rule.fields);
  }

  async run(next: Next): Promise<ProtoMessage> {
    const { call, rule } = this;
    const { recorder, notify } = this.context;
    await recorder.save(call, {
      type: 'WaitStarted',
      timeoutMs: rule.timeoutMs,
      ...recorder.answer(call, this.applied),
    });
    const paths = rule.fields.map(({ path }) => path.text).join(', ');
    notify(`${nameOf(call)}: waiting up to ${seconds(rule.timeoutMs)} for ${paths}.`);

    const failure = await this.poll(next).catch((error: unknown) => this.unreadable(messageOf(error)));
    this.over.abort();
    const type = call.schema?.type ?? 'dynamic';
    const filled = fillUnknowns(
      call.requestValue('plannedState'),
      call.responseValue(this.applied, 'newState'),
      this.object,
      type,
    );
    const response = call.withResponseValue(this.applied, 'newState', filled);
    if (!failure) return response;
    const fate =
      call.operation === 'create'
        ? 'was created and is in the state, as tainted'
        : 'was updated and is in the state';
    const detail = `${failure.detail}\n\nThe object ${fate}.`;
    return withDiagnostic(call.method, response, { severity: 'error', summary: failure.summary, detail });
  }

  /** The answer to an update may repeat the status from before it, so only a read can end the wait. */
  private async poll(next: Next): Promise<Failure | undefined> {
    const { call, rule } = this;
    const deadline = performance.now() + rule.timeoutMs;
    const left = (): number => Math.max(0, deadline - performance.now());
    while (!call.stop.aborted) {
      const reading = next(this.readCall());
      if (!(await within(reading, left() + GRACE_MS, call.stop))) break;
      const failure = this.take(await reading);
      if (failure || this.observations.every(({ status }) => status === 'matched')) return failure;
      if (left() === 0) break;
      await pause(Math.ceil(Math.min(rule.intervalMs, left())), call.stop);
    }
    if (call.stop.aborted) return { summary: `Stopped waiting for ${nameOf(call)}`, detail: this.pending() };
    this.note('WaitTimedOut');
    return {
      summary: `Timed out waiting for ${nameOf(call)}`,
      detail: `After ${seconds(rule.timeoutMs)}:\n${this.pending()}`,
    };
  }

  /** Its own stop signal ends its retries together with the wait. */
  private readCall(): Call {
    const { origin, method, request, target, identity } = this.call.readBack(this.applied);
    const stop = AbortSignal.any([origin.stop, this.over.signal]);
    return new Call({ ...origin, stop }, method, request, target, identity);
  }

  private take(response: ProtoMessage): Failure | undefined {
    const error = readDiagnostics('ReadResource', response).find(({ severity }) => severity === 'error');
    if (error) return this.unreadable(`${error.summary}: ${error.detail}`);
    // An API may not show a new object at once. Its paths then lead nowhere, and the wait goes on.
    const read = this.call.readBack(this.applied).responseValue(response, 'newState');
    if (read !== null) {
      this.object = read;
      const own = response.bytes(FIELDS.ReadResource.response.private);
      if (own) this.applied = this.applied.with(FIELDS.ApplyResourceChange.response.private, own);
    }
    this.observations = observe(read, this.rule.fields);
    this.note('WaitPolled');
    if (!this.observations.some(({ status }) => status === 'collection')) return undefined;
    return { summary: `Cannot wait for ${nameOf(this.call)}`, detail: this.pending() };
  }

  private unreadable(cause: string): Failure {
    return { summary: `Could not read ${nameOf(this.call)} while waiting for it`, detail: cause };
  }

  private note(type: 'WaitPolled' | 'WaitTimedOut'): void {
    const fields = this.observations.map((observation) =>
      fieldOf(this.isSecret(observation) ? { ...observation, seen: SENSITIVE } : observation),
    );
    this.context.recorder.note(this.call, { type, fields });
  }

  private isSecret(observation: Observation): boolean {
    return observation.seen !== undefined && this.context.isSecret(this.call, this.object, observation);
  }

  private pending(): string {
    const lines = this.observations
      .filter(({ status }) => status !== 'matched')
      .map((observation) => {
        const { path, pattern, seen } = fieldOf(observation);
        const where = `(${observation.field.path.place})`;
        if (observation.status === 'collection')
          return `${path} is a list, map or object, which no pattern can match ${where}.`;
        const at = observation.field.path.value.some((step) => step === ANY_KEY)
          ? ` at ${printFieldPath(observation.at)}`
          : '';
        const value = this.isSecret(observation) ? SENSITIVE : JSON.stringify(seen);
        const last = seen === undefined ? `it had no value${at}` : `the last value seen${at} was ${value}`;
        return `${path} does not match '${pattern}' ${where}: ${last}.`;
      });
    return lines.join('\n') || 'No read of it had finished.';
  }
}

/** Holds back the answer to a create or an update until the object is ready, so that its dependants start only then. */
export function waiting(waitFor: (call: Call) => WaitRule | undefined, context: WaitContext): Interceptor {
  return async (call, next) => {
    const response = await next(call);
    const succeeded =
      (call.operation === 'create' || call.operation === 'update') && !hasErrors(call.method, response);
    const rule = succeeded && call.responseValue(response, 'newState') !== null ? waitFor(call) : undefined;
    return rule ? new Wait(rule, context, call, response).run(next) : response;
  };
}
