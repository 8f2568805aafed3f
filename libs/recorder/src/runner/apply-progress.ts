import { isMutation } from '#recording';
import type { Plan } from '#terraform';
import type { ApplyAttribution } from '../tap/attribution/apply-attribution.js';
import type { Interceptor } from '../tap/call.js';
import type { Report } from './engine/messages.js';
import type { Job } from './job.js';

/** Passes the engine's messages about objects to attribution and the recording. */
export class Progress {
  private readonly provisioning = new Set<string>();
  /** The objects whose outcome is recorded with a provider call. For the rest there are only the engine's messages. */
  private readonly recordedByCalls: Set<string>;

  constructor(
    private readonly job: Job,
    private readonly attribution: ApplyAttribution,
    plan: Plan,
  ) {
    const tapped = new Set(job.providers.map(({ source }) => source));
    this.recordedByCalls = new Set(
      plan.changes.filter(({ provider }) => tapped.has(provider)).map(({ address }) => address),
    );
  }

  readonly isProvisioning = (): boolean => this.provisioning.size > 0;

  follow(report: Report): void {
    const { recording } = this.job;
    const { event, address, action = '' } = report;
    if (event === 'apply_start') this.attribution.announce({ address, action });
    if (event === 'provision_start') {
      this.provisioning.add(address);
      this.recordedByCalls.delete(address);
    } else this.provisioning.delete(address);

    if (this.recordedByCalls.has(address)) recording.note(report);
    else void recording.save(report);
  }
}

/**
 * Interrupts the engine once the recording has halted, but not while a change is in flight: the provider
 * would abandon it, and nobody would know what became of the object.
 */
export function stopWhenIdle(halted: AbortSignal): {
  stop: AbortSignal;
  intercept: Interceptor;
  isBusy: () => boolean;
} {
  const stopping = new AbortController();
  let inFlight = 0;
  const check = (): void => {
    if (halted.aborted && inFlight === 0) stopping.abort(halted.reason);
  };
  halted.addEventListener('abort', check);
  check();
  const intercept: Interceptor = (call, next) => {
    if (!isMutation(call.operation)) return next(call);
    inFlight++;
    return next(call).finally(() => {
      inFlight--;
      check();
    });
  };
  return { stop: stopping.signal, intercept, isBusy: () => inFlight > 0 };
}

/** For an engine that our interrupt may not have reached. */
export function refuseChangesAfter(stop: AbortSignal): Interceptor {
  return (call, next) =>
    stop.aborted && isMutation(call.operation)
      ? Promise.resolve(call.refusal('The change was not sent to the provider', 'The run was cancelled.'))
      : next(call);
}
