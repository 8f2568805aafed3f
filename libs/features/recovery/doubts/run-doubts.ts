import { createHash } from 'node:crypto';
import type { DoubtCause } from '#contract';
import { runsOf } from '#features/runs';
import { endedWithAllSaved, mutationsIn, PlannedRun, type Mutation, type RunRecord } from '#recording';
import type { Ledger } from '#store';
import {
  idOf,
  isAddress,
  parseAddress,
  PlanFile,
  printConfigAddress,
  type Address,
  type Plan,
} from '#terraform';
import type { OpenDoubt } from '../domain/open-doubt.js';
import type { RecoveryOutcome } from '../preview-recovery.js';

const ID_LENGTH = 12;

/** It exists in the state alone, so it cannot be doubled. */
const BUILT_IN_TYPE = 'terraform_data';

interface Doubted {
  readonly mutation: Mutation;
  readonly cause: DoubtCause;
}

/** The next plan finds out what became of an update or a delete, but would repeat a create or an action. */
export function staysInDoubt({ operation }: Mutation): boolean {
  return operation === 'create' || operation === 'invoke';
}

/** A recording may hold any text for an address. */
function parsed(address = ''): Address | undefined {
  return isAddress(address) ? parseAddress(address) : undefined;
}

const typeOf = ({ call, address }: Mutation): string | undefined =>
  call?.resourceType ?? parsed(address)?.type;

function leftAnObject({ call, answer, outcome, reachedProvisioner = false }: Mutation): boolean {
  return call ? Boolean(answer?.object?.value) : outcome === 'succeeded' || reachedProvisioner;
}

/** The doubts that a run's recording gives rise to, whatever has happened to the state since. */
export class RunDoubts {
  private readonly mutations: Mutation[];

  private constructor(
    private readonly ledger: Ledger,
    private readonly outcome: RecoveryOutcome,
    private readonly records: readonly RunRecord[],
    private readonly plan: Plan | undefined,
  ) {
    this.mutations = mutationsIn(records, plan, outcome.run.head.job.tapped).filter(
      (mutation) => staysInDoubt(mutation) && typeOf(mutation) !== BUILT_IN_TYPE,
    );
  }

  static async of(ledger: Ledger, outcome: RecoveryOutcome): Promise<RunDoubts> {
    const { records } = await runsOf(ledger).history(outcome.run);
    const json = outcome.run.head.artifacts['plan-json'];
    const plan = json && (await runsOf(ledger).plan(json));
    return new RunDoubts(ledger, outcome, records.slice(0, outcome.records), plan);
  }

  /** With `givenUp`, the results that a recovery would have written are among them. */
  async find(givenUp: boolean): Promise<OpenDoubt[]> {
    const found = this.outcome.unrecoverable ? this.withoutFold() : this.afterFold(givenUp);
    return found.length > 0 ? this.describe(found) : [];
  }

  /** Of these doubts, the run's own whose call has ended since the run was last settled. */
  answeredOf(open: readonly OpenDoubt[]): OpenDoubt[] {
    const { id: run, head } = this.outcome.run;
    // A call that turned out not to have been sent is no mutation.
    const unchanged = new Set(
      this.mutations
        .filter(({ outcome, lastRecord }) => outcome === 'pending' || lastRecord < head.settledAt)
        .map((mutation) => this.idOf(mutation)),
    );
    return open.filter((doubt) => doubt.run === run && !unchanged.has(doubt.id));
  }

  private afterFold(givenUp: boolean): Doubted[] {
    const { doubts, conflicts, changes } = this.outcome;
    const leftOut = new Set<string | undefined>(
      [
        ...conflicts.filter(
          ({ cause, unmerged, unsure = false }) =>
            unsure || (cause === 'both-changed' && unmerged.length > 0),
        ),
        ...changes.filter(({ change }) => givenUp && change !== 'removed'),
      ].map(({ address }) => address),
    );
    const unsaved = this.mutations
      .filter((mutation) => mutation.call && leftOut.has(mutation.address) && leftAnObject(mutation))
      .map((mutation): Doubted => ({ mutation, cause: 'unsaved' }));
    return [...doubts.filter(({ mutation }) => staysInDoubt(mutation)), ...unsaved];
  }

  /** The server cannot look into the state, so any create may be missing unless the engine saved at its end. */
  private withoutFold(): Doubted[] {
    const ending = this.records.filter(({ type }) => type === 'RunFinished' || type === 'EngineDiagnosed');
    const { run, since } = this.outcome;
    const isSaved = since.written !== undefined && !run.head.settlement && endedWithAllSaved(ending, true);
    return this.mutations.flatMap((mutation): Doubted[] => {
      if (!isSaved && mutation.operation === 'create' && leftAnObject(mutation))
        return [{ mutation, cause: mutation.call ? 'unsaved' : 'untapped' }];
      return mutation.outcome === 'pending' ? [{ mutation, cause: 'unanswered' }] : [];
    });
  }

  private idOf({ call, operation, address }: Mutation): string {
    const name = `${this.outcome.run.id} ${call?.call ?? `${operation} ${address}`}`;
    return createHash('sha256').update(name).digest('hex').slice(0, ID_LENGTH);
  }

  private async describe(found: readonly Doubted[]): Promise<OpenDoubt[]> {
    const providers = new Map(this.plan?.changes.map(({ address, provider }) => [address, provider]));
    const starts = new Map<string | undefined, number>();
    for (const record of this.records) {
      if (record.type === 'EngineReported' && record.event === 'apply_start')
        starts.set(`${record.action} ${record.address}`, record.at);
    }
    const isProvisioned = await this.provisioning();
    const now = this.ledger.clock();
    return found.map(({ mutation, cause }): OpenDoubt => {
      const { call, address, operation, outcome, answer, report } = mutation;
      const resourceType = typeOf(mutation);
      const addresses = address === undefined ? this.createsOf(resourceType) : [address];
      return {
        ...{ id: this.idOf(mutation), run: this.outcome.run.id, call: call?.call },
        operation: operation === 'create' ? 'create' : 'invoke',
        ...{ address, resourceType, cause, alias: call?.alias },
        provider: call?.provider ?? providers.get(address ?? ''),
        startedAt: new Date(call?.at ?? starts.get(`${operation} ${address}`) ?? now).toISOString(),
        raisedAt: now.toISOString(),
        unprovisioned:
          operation === 'create' && report?.event !== 'apply_complete' && addresses.some(isProvisioned),
        failed: leftAnObject(mutation) && (outcome === 'failed' || report?.event === 'apply_errored'),
        objectId: call ? idOf(answer?.object?.value) : report?.idValue,
      };
    });
  }

  private createsOf(type: string | undefined): string[] {
    return (this.plan?.changes ?? [])
      .filter((change) => change.type === type && ['create', 'replace'].includes(change.action))
      .map(({ address }) => address);
  }

  /** Only the plan's file tells which provisioners run on destruction, so its JSON is the second choice. */
  private async provisioning(): Promise<(address: string) => boolean> {
    const file = this.outcome.run.head.artifacts['plan-file'];
    const planned =
      file && !this.outcome.unrecoverable
        ? new PlannedRun(PlanFile.open(await this.ledger.vaults.get(file)))
        : undefined;
    const blocks = new Set(
      this.plan?.resources
        .filter(({ provisioners }) => provisioners.length > 0)
        .map(({ address }) => address),
    );
    return (text) => {
      const address = parsed(text);
      return (
        address !== undefined && (planned?.isProvisioned(text) ?? blocks.has(printConfigAddress(address)))
      );
    };
  }
}
