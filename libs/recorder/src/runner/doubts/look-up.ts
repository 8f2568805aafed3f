import { Semaphore } from 'async-mutex';
import type { DoubtEvidence } from '#contract';
import { getOrAdd, messageOf } from '#core';
import { FIELDS, StateDraft, type PlanFile } from '#terraform';
import type { Candidate } from '../../tap/lookup/check-candidate.js';
import { ProviderReader } from '../../tap/lookup/provider-reader.js';
import { Search } from '../../tap/lookup/search.js';
import type { ConfiguredInstance } from '../../tap/proxy/connection.js';
import type { EngineArguments } from '../engine/arguments.js';
import { readState, type Job } from '../job.js';
import { CreateInDoubt } from './create-in-doubt.js';
import type { Finding, Match, Verdict } from './findings.js';
import { factsOf, HeldObjects } from './held-objects.js';
import { changeFor, withProbe, type Probe, type ProbedChange } from './probe.js';
import { sameObject } from './same-object.js';

const PARALLEL_SEARCHES = 10;
const MAX_REASON_LENGTH = 400;

export interface LookupRequest {
  /** Every open doubt, since an object that fits a wanted one may fit another too. */
  readonly open: readonly DoubtEvidence[];
  readonly wanted: readonly DoubtEvidence[];
  /** The flags that give the configuration's variables. */
  readonly variables: EngineArguments;
  /** A plan that was made earlier. The directory's providers are its own only if the configuration is the same. */
  readonly savedPlan?: PlanFile | undefined;
}

interface Fit {
  readonly match: Match;
  readonly candidate: Candidate;
  readonly reader: ProviderReader;
}

/** With no fit, `reason` says why the object may exist all the same. */
interface Result {
  readonly fits: readonly Fit[];
  readonly reason?: string | undefined;
}

interface Started {
  readonly doubt: DoubtEvidence;
  readonly create: CreateInDoubt;
  readonly reader: ProviderReader;
  readonly provider: string;
  readonly search: Search;
}

function sourcesOf({ modules }: PlanFile): string {
  return JSON.stringify(
    [...modules].flatMap(([module, files]) => [...files].map((file) => [module, ...file])).sort(),
  );
}

/** Looks for the objects of creates in doubt, through the providers as the job's directory configures them. */
export async function lookUp(job: Job, request: LookupRequest): Promise<Finding[]> {
  const types = new Set(request.wanted.map(({ resourceType }) => resourceType));
  const doubts = request.open.filter(
    ({ operation, resourceType }) => operation === 'create' && types.has(resourceType),
  );
  const bytes = await readState(job);
  const lookup = new Lookup(job, request, bytes);
  await lookup.run(doubts);
  job.settings.stop.throwIfAborted();
  return request.wanted.map((doubt) => ({ doubt, ...lookup.verdictOn(doubt) }));
}

class Lookup {
  private readonly results = new Map<DoubtEvidence, Result>();
  private readonly readers = new Map<ConfiguredInstance, Map<string, ProviderReader>>();
  private readonly turns = new Semaphore(PARALLEL_SEARCHES);

  constructor(
    private readonly job: Job,
    private readonly request: LookupRequest,
    private readonly state: Buffer | undefined,
  ) {}

  async run(doubts: readonly DoubtEvidence[]): Promise<void> {
    const { job, request } = this;
    const pending = (): DoubtEvidence[] => doubts.filter((doubt) => !this.results.has(doubt));
    const giveUp = (some: readonly DoubtEvidence[], reason: string): void =>
      some.forEach((doubt) => this.fail(doubt, reason));
    if (!job.tap) return giveUp(doubts, 'the lookup works at the tap, which --no-tap turns off');
    giveUp(
      doubts.filter(({ provider }) => !job.providers.some(({ source }) => source === provider)),
      'its provider is not behind the tap',
    );
    let held: HeldObjects;
    try {
      held = new HeldObjects(job.settings.ledger, this.state && StateDraft.parse(this.state));
    } catch {
      return giveUp(pending(), 'the state is encrypted, or of an old format');
    }

    let error: string | undefined;
    // Targets spare the time of a whole plan, but miss a renamed resource, and fail while a move is pending.
    const addresses = new Set(pending().flatMap(({ address }) => address ?? []));
    for (const targets of addresses.size > 0 ? [[...addresses], []] : [[]]) {
      if (!pending().some((doubt) => request.wanted.includes(doubt))) break;
      await withProbe(job, request.variables, targets, (probe) => {
        error = probe.error;
        return this.searchAll(pending(), probe, targets.length === 0, held);
      });
    }
    giveUp(
      pending(),
      error === undefined
        ? 'the configuration does not tell which provider configuration it had'
        : `the plan that configures its provider failed: ${error}`,
    );
  }

  verdictOn(doubt: DoubtEvidence): Verdict {
    const { fits, reason } = this.results.get(doubt) ?? {
      fits: [],
      reason: 'an action leaves no object to look for',
    };
    const otherDoubts = [...this.results]
      .filter(
        ([other, result]) =>
          other !== doubt && result.fits.some((a) => fits.some((b) => mayBeSameObject(a, b))),
      )
      .map(([other]) => other);
    const [only, another] = fits;
    if (!only) return reason === undefined ? { outcome: 'absent' } : { outcome: 'unknown', reason };
    if (another || otherDoubts.length > 0)
      return { outcome: 'ambiguous', matches: fits.map(({ match }) => match), otherDoubts };
    return { outcome: 'found', match: only.match };
  }

  private async searchAll(
    doubts: readonly DoubtEvidence[],
    probe: Probe,
    isWhole: boolean,
    held: HeldObjects,
  ): Promise<void> {
    const { savedPlan } = this.request;
    const hasChanged = savedPlan && probe.file && sourcesOf(savedPlan) !== sourcesOf(probe.file);
    const started = doubts.flatMap((doubt) => {
      const probed = changeFor(doubt, probe, isWhole && probe.error === undefined);
      if (hasChanged) this.fail(doubt, 'the configuration has changed since the plan was saved');
      return probed && !hasChanged ? (this.start(doubt, probed, held) ?? []) : [];
    });
    await Promise.all(started.map(({ search }) => this.turns.runExclusive(() => search.ask())));
    await Promise.all(
      started.map((each) =>
        this.turns
          .runExclusive(async () => void this.results.set(each.doubt, await this.conclude(each, held)))
          .catch((error: unknown) => this.fail(each.doubt, messageOf(error), each.create)),
      ),
    );
  }

  private start(doubt: DoubtEvidence, probed: ProbedChange, held: HeldObjects): Started | undefined {
    if (!probed.isFullyConfigured)
      return void this.fail(
        doubt,
        "its provider's configuration is not known until an apply or an adoption gives it its values",
      );
    try {
      const reader = this.readerFor(probed, doubt.resourceType ?? '');
      const create = new CreateInDoubt(doubt, reader, probed);
      const { provider } = probed.change;
      const { planned, config, answer, id, isSecret } = create;
      const search = new Search(reader, {
        ...{ planned, config, answer, id, isSecret },
        hasSiblings: held.hasAny(reader.type, provider),
        isHeld: (object) =>
          held.inThisState(reader, provider, object, true).some(({ isCertain }) => isCertain),
      });
      return { doubt, create, reader, provider, search };
    } catch (error) {
      return void this.fail(doubt, messageOf(error));
    }
  }

  private readerFor({ instance, call }: ProbedChange, type: string): ProviderReader {
    const { recording, settings } = this.job;
    const byType = getOrAdd(this.readers, instance, () => new Map());
    const meta = call.request.bytes(FIELDS.PlanResourceChange.request.providerMeta);
    const options = { instance, type, meta, stop: settings.stop };
    return getOrAdd(byType, type, () => new ProviderReader({ ...options, recorder: recording.recorder() }));
  }

  private async conclude(
    { doubt, create, reader, provider, search }: Started,
    held: HeldObjects,
  ): Promise<Result> {
    const { candidates, isComplete, failures, method } = await search.guess();
    const isKnown = method === 'answer' || method === 'id';
    const fits: Fit[] = [];
    const reasons: string[] = [];
    for (const candidate of candidates) {
      const name = create.nameOf(candidate);
      const holder = await held.holderOf({ doubt, reader, provider }, candidate, isKnown);
      if (holder?.isCertain) {
        if (!isComplete) reasons.push(`${name} is like it, but belongs to ${holder.name}`);
      } else if (holder) reasons.push(`${name} is like it, but may belong to ${holder.name}`);
      else if (candidate.differing.length > 0)
        reasons.push(`${name} is like it, but differs in ${candidate.differing.join(', ')}`);
      else fits.push({ match: create.matchOf(candidate, isKnown), candidate, reader });
    }
    if (!isComplete)
      reasons.push(
        ...failures.slice(0, 1),
        ...(reasons.length + failures.length > 0 ? [] : [CANNOT_RULE_OUT]),
      );
    else if (!doubt.planned && !isKnown)
      reasons.push('nothing fits the configuration, but what was sent was not recorded');
    return { fits, reason: reasons.length > 0 ? this.printable(reasons.join('; '), create) : undefined };
  }

  private fail(doubt: DoubtEvidence, reason: string, create?: CreateInDoubt): void {
    this.results.set(doubt, { fits: [], reason: this.printable(reason, create) });
  }

  private printable(text: string, create: CreateInDoubt | undefined): string {
    const line = this.job.recording.withheld.scrub(create?.scrub(text) ?? text).replace(/[\s\p{Cc}]+/gu, ' ');
    return line.length > MAX_REASON_LENGTH
      ? `${line.slice(0, MAX_REASON_LENGTH)}…`
      : line.replace(/[. ]+$/, '');
  }
}

const CANNOT_RULE_OUT =
  'nothing was found, but the provider has no list or identity that would show that there is none';

function mayBeSameObject(a: Fit, b: Fit): boolean {
  const comparison = {
    reader: a.reader,
    isSameProvider: a.reader === b.reader,
    isNamed: a.candidate.isNamed,
  };
  return (
    a.reader.type === b.reader.type &&
    sameObject(factsOf(a.candidate.imported), factsOf(b.candidate.imported), comparison) !== 'no'
  );
}
