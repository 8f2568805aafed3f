import { stringifyJson, type DomainEvent } from '#core';
import { listEvent, type Derivation, type DerivedList } from '#features/states';
import { settings } from './domain/configuration.js';
import type {
  Baseline,
  BaselineItem,
  DetectedDrift,
  DriftCheck,
  DriftEvent,
  EndedDrift,
  FindingEnding,
  Observation,
} from './domain/events.js';
import { isHarmless, judgeDrift } from './domain/judge.js';
import { NO_BASELINE, observe, signatureOf, type Look, type Tracked } from './domain/observe.js';
import { findings, trackedObjects } from './findings.js';

export type DriftEvents = (
  DomainEvent<DriftEvent['type'], DerivedList> | DomainEvent<'DriftChecked', DriftCheck>
)[];

const baselineText = ({ attributes, unsettled, gone }: Baseline): string =>
  stringifyJson([attributes, unsettled, gone ?? null]);

/** Gathers what one source shows of a state's objects, and makes the events for it. */
export class DriftChanges {
  readonly observed: Observation[] = [];
  private readonly ended: EndedDrift[] = [];
  private readonly baselines: BaselineItem[] = [];

  private constructor(
    private readonly derivation: Derivation,
    readonly tracked: ReadonlyMap<string, Tracked>,
  ) {}

  static async open(derivation: Derivation): Promise<DriftChanges> {
    const { tables, ledger, source, facts } = derivation;
    return new DriftChanges(derivation, await trackedObjects(tables, ledger, source.state, facts.version));
  }

  /** Sorts a look into a repeat, a new finding, or the end of one. */
  see(look: Look): void {
    const { address, planned } = look;
    const tracked = this.tracked.get(address) ?? {};
    const { finding, baseline: earlier = NO_BASELINE } = tracked;
    const { observation, ending, baseline } = observe(look, tracked);
    if (baselineText(baseline) !== baselineText(earlier)) this.baselines.push({ ...baseline, address });

    // Only a normal plan can tell that a perpetual diff is over.
    const stillPlanned =
      finding?.planned && (!planned || settings(planned).some((name) => finding.recurring?.includes(name)));
    if (stillPlanned && (!observation || observation.planned || isHarmless(judgeDrift(observation)))) return;
    if (observation && this.signature(observation) === finding?.signature) return;
    const isOver =
      !observation || (finding !== undefined && isRealDrift(finding) && !isRealDrift(observation));
    if (finding) this.end(address, isOver ? ending : 'superseded');
    if (observation) this.observed.push(observation);
  }

  end(address: string, how: FindingEnding, staysOpen?: true): void {
    const id = this.tracked.get(address)?.finding?.id;
    if (id !== undefined) this.ended.push({ id, address, how, staysOpen });
  }

  async events(
    sideEffectOf: (address: string) => number | undefined = () => undefined,
  ): Promise<DriftEvents> {
    const { derivation, ended } = this;
    const { tables, source } = derivation;
    const lastId =
      tables.get(findings.where('state', '=', source.state).orderBy('id', 'desc').limit(1))?.id ?? 0;
    const detected = this.observed.map((seen, index): DetectedDrift => ({
      ...seen,
      id: lastId + 1 + index,
      signature: this.signature(seen),
      sideEffectOf: isRealDrift(seen) ? sideEffectOf(seen.address) : undefined,
    }));
    const isAbsorption = ({ how }: EndedDrift): boolean => how === 'absorbed';
    return [
      ...(await listEvent(derivation, 'DriftAbsorbed', ended.filter(isAbsorption))),
      ...(await listEvent(
        derivation,
        'DriftResolved',
        ended.filter((one) => !isAbsorption(one)),
      )),
      ...(await listEvent(derivation, 'DriftDetected', detected, { real: detected.some(isRealDrift) })),
      ...(await listEvent(derivation, 'BaselinesSet', this.baselines)),
    ];
  }

  private signature(observation: Observation): string {
    return this.derivation.vault.fingerprint(`drift:${signatureOf(observation)}`);
  }
}

export function isRealDrift(observation: Observation): boolean {
  return !observation.planned && !isHarmless(judgeDrift(observation));
}
