import { randomBytes } from 'node:crypto';
import { getOrAdd, groupBy } from '#core';
import { changeActionOf, FIELDS, hasErrors, type PluginValue, type ProtoMessage } from '#terraform';
import { ifReadable, type Call, type CallTarget, type Interceptor, type Next } from '../call.js';
import { Announcements } from './announcements.js';
import { ContentMatcher } from './by-content.js';
import { DistinctCreates, type PlannedCreate } from './distinct-creates.js';
import { Gate } from './gate.js';
import { contentKey, type KnownObject } from './known-objects.js';

/** A change of the plan that is being applied. `attributes` are the object's before the change, or null. */
export interface ExpectedChange extends KnownObject, PlannedCreate {
  /** As in a plan's JSON: `["update"]`, `["create", "delete"]` and so on. */
  readonly actions: readonly string[];
  readonly alias?: string | undefined;
}

/** The engine's line that a change starts. */
export interface Announcement {
  readonly address: string;
  readonly action: string;
}

export interface AttributionOptions {
  /** Whether another program passes the engine's lines on, so that one may come after its call. */
  readonly linesMayLag?: boolean;
  readonly gateTimeoutMs?: number;
}

/** The engine needs a moment between a response and its next call, unless the resource failed in between. */
const GATE_TIMEOUT_MS = 5000;
const NONCE_BYTES = 16;
const PLANNED_PRIVATE = {
  response: FIELDS.PlanResourceChange.response.plannedPrivate,
  request: FIELDS.ApplyResourceChange.request.plannedPrivate,
};

/** Calls in one pool look alike: all creates or reads of a type, or the changes to objects of equal content. */
function poolOf({ type, attributes }: KnownObject, action: string): string {
  return action === 'create' || action === 'read'
    ? `${action} ${type}`
    : `${action} ${contentKey(type, attributes)}`;
}

/**
 * Finds the address of each call in an apply. Objects are known by their content, or a new one by what is
 * planned for it. Look-alikes are paired with the engine's lines, and a gate holds back the response
 * that leads to such a line until the previous one has been paired. The providers' work still runs in parallel.
 */
export class ApplyAttribution {
  private readonly content: ContentMatcher;
  private readonly distinct: DistinctCreates;
  /** Creates that are known by their planned values. Their lines are ignored, so that no other call claims them. */
  private readonly recognised = new Set<string>();
  private readonly changesAt: Map<string, ExpectedChange[]>;
  private readonly pools = new Map<string, Announcements>();
  private readonly gate: Gate;
  private readonly gateTimeoutMs: number;
  private readonly linesMayLag: boolean;
  private readonly createsByNonce = new Map<string, () => void>();
  /** By the first of a group of look-alikes: how to let the next one go, or null once that has timed out. */
  private readonly lookAlikes = new Map<KnownObject, (() => void) | null>();
  private readonly aliases = new Map<number, string>();

  constructor(
    private readonly changes: readonly ExpectedChange[],
    { linesMayLag = false, gateTimeoutMs = GATE_TIMEOUT_MS }: AttributionOptions = {},
  ) {
    this.linesMayLag = linesMayLag;
    this.gateTimeoutMs = gateTimeoutMs;
    this.gate = new Gate(gateTimeoutMs);
    this.content = new ContentMatcher(changes.filter(({ attributes }) => attributes !== null));
    this.distinct = new DistinctCreates(changes.filter(({ actions }) => actions.includes('create')));
    this.changesAt = groupBy(changes, ({ address }) => address);
  }

  announce({ address, action }: Announcement): void {
    if (action === 'create' && this.recognised.has(address)) return;
    const pools = this.at(address)
      .filter(({ actions }) => actions.includes(action))
      .map((change) => poolOf(change, action));
    // The line does not say whether it is about the current object or a deposed one.
    for (const pool of new Set(pools)) this.pool(pool).add(address);
  }

  readonly intercept: Interceptor = (call, next) =>
    this.content.intercept(call, (matched) => this.attribute(matched, next));

  private async attribute(arrived: Call, next: Next): Promise<ProtoMessage> {
    const { call, leave } = arrived.operation === 'create' ? this.admitCreate(arrived) : { call: arrived };
    const target = call.target.address === undefined ? await this.claim(call) : call.target;
    leave?.();

    const { connection } = call.origin;
    const alias = this.at(target.address).find((change) => change.deposed === target.deposed)?.alias;
    if (alias !== undefined) this.aliases.set(connection, alias);
    const response = await next(call.withTarget({ ...target, alias: this.aliases.get(connection) }));

    if (call.method === 'UpgradeResourceState' && !this.linesMayLag) await this.gateLookAlike(call);
    const plansCreate = call.operation === 'plan' && changeActionOf(call.method, call.request) === 'create';
    return plansCreate && !hasErrors(call.method, response) ? this.expectCreate(call, response) : response;
  }

  private async claim(call: Call): Promise<CallTarget> {
    if (this.linesMayLag) return { address: await this.claimDespiteLag(call) };
    const { operation, type } = call;
    if (operation === 'create') return { address: await this.pool(`create ${type}`).claim() };
    if (operation === 'read-data') return { address: await this.pool(`read ${type}`).claim() };

    const candidates = this.content.candidates(call);
    const [first] = candidates;
    if (!first || (operation !== 'update' && operation !== 'delete')) return {};
    const address = await this.pool(poolOf(first, operation)).claim();
    this.lookAlikes.get(first)?.();
    const [only, another] = candidates.filter((candidate) => candidate.address === address);
    return only && !another ? { address, deposed: only.deposed } : {};
  }

  /** Only creates always pass through the gate, so only their lines can be paired by counting. */
  private async claimDespiteLag({ operation, type, stop }: Call): Promise<string | undefined> {
    if (operation === 'create') return this.pool(`create ${type}`).claimNext(this.gateTimeoutMs, stop);
    if (operation !== 'read-data') return undefined;
    const reads = this.changes.filter((change) => change.type === type && change.actions.includes('read'));
    return reads.length === 1 ? reads[0]?.address : undefined;
  }

  /** The nonce comes back in the Apply request, and so tells a late holder of the gate from the present one. */
  private async expectCreate(call: Call, response: ProtoMessage): Promise<ProtoMessage> {
    const address = this.distinctAddress(call, () => call.responseValue(response, 'plannedState'));
    if (address !== undefined) {
      this.recognised.add(address);
      return response;
    }
    const nonce = randomBytes(NONCE_BYTES);
    const pool = `create ${call.type}`;
    const leave = await this.gate.enter(pool, call.stop, () => this.pool(pool).loseCount());
    this.createsByNonce.set(nonce.toString('hex'), leave);
    const own = response.bytes(PLANNED_PRIVATE.response) ?? Buffer.alloc(0);
    return response.with(PLANNED_PRIVATE.response, Buffer.concat([nonce, own]));
  }

  private admitCreate(call: Call): { call: Call; leave?: () => void } {
    const sent = call.request.bytes(PLANNED_PRIVATE.request) ?? Buffer.alloc(0);
    const nonce = sent.toString('hex', 0, NONCE_BYTES);
    const leave = this.createsByNonce.get(nonce);
    if (!leave) {
      const address = this.distinctAddress(call, () => call.requestValue('plannedState'));
      return { call: call.withTarget({ address }) };
    }
    this.createsByNonce.delete(nonce);
    const own = sent.length > NONCE_BYTES ? sent.subarray(NONCE_BYTES) : undefined;
    return { call: call.withRequest(call.request.with(PLANNED_PRIVATE.request, own)), leave };
  }

  private distinctAddress({ type }: Call, planned: () => PluginValue): string | undefined {
    return this.distinct.addressOf(type, ifReadable(planned) ?? null);
  }

  /** Loading an object is the last step before its update or delete, unless its replacement is made first. */
  private async gateLookAlike(call: Call): Promise<void> {
    const candidates = this.content.candidates(call);
    const [first, second] = candidates;
    if (!first || !second || this.lookAlikes.get(first) === null) return;
    if (candidates.some(({ address }) => this.at(address).some(({ actions }) => actions[0] === 'create')))
      return;
    const leave = await this.gate.enter(poolOf(first, 'change'), call.stop, () =>
      this.lookAlikes.set(first, null),
    );
    if (this.lookAlikes.get(first) === null) leave();
    else this.lookAlikes.set(first, leave);
  }

  private at(address: string | undefined): ExpectedChange[] {
    return this.changesAt.get(address ?? '') ?? [];
  }

  private pool(key: string): Announcements {
    return getOrAdd(this.pools, key, () => new Announcements());
  }
}
