import { getOrAdd, isJsonObject, type JsonObject } from '#core';
import {
  BUILT_IN_PROVIDER,
  childAt,
  Configuration,
  decodeMsgpack,
  deposedKey,
  hasUnknown,
  objectName,
  parseAddress,
  parseProviderAddress,
  printKey,
  StateDraft,
  toStateJson,
  withoutKeys,
  writeSensitivePaths,
  type DraftObject,
  type PlanFile,
  type SavedChange,
  type ValueType,
} from '#terraform';
import type { RecordedObject } from '../records.js';

const TERRAFORM_DATA: ValueType = [
  'object',
  { id: 'string', input: 'dynamic', output: 'dynamic', triggers_replace: 'dynamic' },
];

/** What the engine stores beside a provider's answer (dependencies, marks, provider), worked out from the plan. */
export class PlannedRun {
  readonly prior: StateDraft;
  /** Of each instance that a `moved` block, or a change of `count`, gives another address. */
  readonly moves: readonly { readonly from: string; readonly to: string }[];
  private parsedPrevious: StateDraft | undefined;
  private readonly changes: Map<string, SavedChange>;
  private readonly configuration: Configuration;
  private readonly createdFirst: Set<string>;
  private readonly dependencies = new Map<string, string[]>();

  constructor(private readonly plan: PlanFile) {
    this.prior = StateDraft.parse(plan.priorState);
    this.changes = new Map(plan.changes.map((change) => [objectName(change), change]));
    this.moves = [...this.changes.values()].flatMap(({ address: to, movedFrom: from = to }) =>
      from === to || this.prior.at(from).length > 0 ? [] : [{ from, to }],
    );
    this.configuration = new Configuration(plan.modules);
    for (const { address, provider } of this.changes.values())
      this.configuration.useProvider(withoutKeys(address), provider);
    this.createdFirst = this.configuration.createdBeforeDestroyed();
  }

  /** The state that was planned from, before the refresh and the moves. */
  get previous(): StateDraft {
    return (this.parsedPrevious ??= StateDraft.parse(this.plan.previousState));
  }

  change(address: string, deposed?: string): SavedChange | undefined {
    return this.changes.get(objectName({ address, deposed }));
  }

  /** The prior state's objects that the plan deletes or replaces. */
  plannedDeletesAt(address: string): DraftObject[] {
    return this.prior.at(address).filter((object) => this.change(address, deposedKey(object))?.deletes);
  }

  covers(address: string): boolean {
    return this.changes.has(address) || this.prior.at(address).length > 0;
  }

  providerSource(address: string): string | undefined {
    const provider = this.change(address)?.provider ?? this.prior.at(address)[0]?.provider;
    return parseProviderAddress(provider ?? '')?.source;
  }

  isBuiltIn(address: string): boolean {
    return this.providerSource(address) === BUILT_IN_PROVIDER;
  }

  isProvisioned(address: string): boolean {
    return this.configuration.resources.get(withoutKeys(address))?.provisioned ?? false;
  }

  /** A `terraform_data` is its inputs and an id. Undefined when the plan did not know the inputs. */
  builtInObject(address: string, id: string | undefined): RecordedObject | undefined {
    const after = this.change(address)?.after;
    if (!after || id === undefined) return undefined;
    const planned = decodeMsgpack(after, TERRAFORM_DATA);
    const inputs = ['input', 'triggers_replace'].map((name) => childAt(planned, name) ?? null);
    if (hasUnknown(inputs)) return undefined;
    const value = toStateJson(planned);
    return isJsonObject(value)
      ? { value: { ...value, id, output: value.input ?? null }, schemaVersion: 0 }
      : undefined;
  }

  /** The resources that an object depends on, or did before the run, by their addresses without keys. */
  dependenciesOf(address: string): string[] {
    const stored = this.prior.find(address)?.instance.dependencies;
    const before = Array.isArray(stored) ? stored.filter((one) => typeof one === 'string') : [];
    return [...this.configuredDependencies(withoutKeys(address)), ...before];
  }

  private configuredDependencies(block: string): string[] {
    return getOrAdd(this.dependencies, block, () => this.configuration.dependenciesOf(block));
  }

  /** The state's entry for an object that the run created or updated. */
  objectOf(address: string, object: RecordedObject): DraftObject {
    const change = this.change(address);
    const block = withoutKeys(address);
    const dependencies = this.configuredDependencies(block);
    const instance: JsonObject = {
      schema_version: object.schemaVersion,
      attributes: object.value,
      sensitive_attributes: writeSensitivePaths([
        ...(change?.afterSensitive ?? []),
        ...(object.sensitive ?? []),
      ]),
      ...(object.identity && {
        identity_schema_version: object.identitySchemaVersion ?? 0,
        identity: object.identity,
      }),
      ...(object.private ? { private: object.private } : {}),
      ...(dependencies.length > 0 && { dependencies }),
      ...((change?.createsFirst === true || this.createdFirst.has(block)) && { create_before_destroy: true }),
    };
    return { provider: this.providerOf(address), instance };
  }

  /** A plan leaves out the key of a provider with `for_each`. Where it stays unknown, the next plan adds it. */
  private providerOf(address: string): string {
    const planned = this.change(address)?.provider ?? '';
    const stored = this.prior.find(address)?.provider ?? '';
    const storedKey = parseProviderAddress(stored)?.instance;
    if (storedKey && stored === planned + storedKey) return stored;
    const key = this.configuration.resources.get(withoutKeys(address))?.providerKey;
    if (key !== 'each.key') return key ? `${planned}["${key.literal}"]` : planned;
    return planned + printKey(parseAddress(address).key);
  }
}
