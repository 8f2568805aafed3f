import type { DoubtEvidence, UnreadStates } from '#contract';
import { isJsonObject } from '#core';
import { objectName, parseAddress, toStateJson, type StateDraft } from '#terraform';
import type { Candidate } from '../../tap/lookup/check-candidate.js';
import type { ProviderObject, ProviderReader } from '../../tap/lookup/provider-reader.js';
import type { LedgerAddress } from '../settings.js';
import { keysOf, sameObject, type ObjectFacts } from './same-object.js';

const MAX_SEARCH_HITS = 1000;

export interface Holder {
  readonly name: string;
  /** False if it may be another object, such as one with the same name in another account. */
  readonly isCertain: boolean;
}

interface Stored extends ObjectFacts {
  readonly address: string;
  readonly type: string;
  readonly provider: string;
}

export function factsOf({ value, identity, knownBy }: ProviderObject): ObjectFacts {
  const attributes = toStateJson(value);
  return { attributes: isJsonObject(attributes) ? attributes : {}, identity: toStateJson(identity), knownBy };
}

function managedObjects(state: StateDraft | undefined): Stored[] {
  return (state?.addresses() ?? []).flatMap((address) => {
    const { mode, type } = parseAddress(address);
    return (mode === 'managed' ? (state?.at(address) ?? []) : []).map(({ provider, instance }) => {
      const attributes = isJsonObject(instance.attributes) ? instance.attributes : {};
      return { address, type, provider, attributes, identity: instance.identity };
    });
  });
}

/** The objects that states already hold, deposed ones too: this one's, and those of the others that the user may see. */
export class HeldObjects {
  private readonly stored: Stored[];

  constructor(
    private readonly ledger: LedgerAddress,
    state: StateDraft | undefined,
  ) {
    this.stored = managedObjects(state);
  }

  hasAny(type: string, provider: string): boolean {
    return this.stored.some((held) => held.type === type && held.provider === provider);
  }

  /** `provider` is the configuration that the object was found through. */
  inThisState(reader: ProviderReader, provider: string, object: ProviderObject, isNamed: boolean): Holder[] {
    const found = factsOf(object);
    return this.stored
      .filter(({ type }) => type === reader.type)
      .flatMap((held) => {
        const isSameProvider = held.provider === provider;
        const same = sameObject(found, held, { reader, isSameProvider, isNamed });
        return same === 'no' ? [] : [{ name: held.address, isCertain: same === 'yes' }];
      });
  }

  /** `isKnown`: the call's answer or the engine named the object. */
  async holderOf(
    { doubt, reader, provider }: { doubt: DoubtEvidence; reader: ProviderReader; provider: string },
    candidate: Candidate,
    isKnown: boolean,
  ): Promise<Holder | undefined> {
    const holders = this.inThisState(reader, provider, candidate.imported, candidate.isNamed);
    const certain = (): Holder | undefined => holders.find(({ isCertain }) => isCertain);
    if (!certain()) holders.push(...(await this.inOtherStates(reader, candidate)));
    const referrer =
      certain() || isKnown || candidate.isNamed ? undefined : await this.referrerOf(doubt, candidate);
    if (referrer) holders.push(referrer);
    return certain() ?? holders[0];
  }

  /**
   * An object of another type that holds this one's id, as a network holds that of its default route table. If the
   * create was sent that object's id, and the state had the reference before the call, this one is surely older.
   */
  private async referrerOf(doubt: DoubtEvidence, { object }: Candidate): Promise<Holder | undefined> {
    const { id } = factsOf(object).attributes;
    if (typeof id !== 'string' || id === '') return undefined;
    const referrers = this.stored.filter(
      ({ type, attributes }) => type !== doubt.resourceType && Object.values(attributes).includes(id),
    );
    const sent = Object.values(doubt.config?.value ?? {});
    const parent = referrers.find(
      ({ attributes }) => typeof attributes.id === 'string' && sent.includes(attributes.id),
    );
    const name = (parent ?? referrers[0])?.address;
    if (name === undefined) return undefined;
    return { name, isCertain: parent !== undefined && (await this.heldBeforeCall(doubt, name, id)) };
  }

  private async heldBeforeCall(doubt: DoubtEvidence, address: string, value: string): Promise<boolean> {
    const { client, state } = this.ledger;
    const hits = await client.resources.search({ value, state }).all();
    const since = hits.find((hit) => hit.current && hit.address === address)?.firstVersion;
    for await (const { version, time, runId } of since === undefined ? [] : client.states.versions(state)) {
      if (version === since) return runId === doubt.run || time < doubt.startedAt;
    }
    return false;
  }

  private async inOtherStates(reader: ProviderReader, { imported, isNamed }: Candidate): Promise<Holder[]> {
    const { client, state: own } = this.ledger;
    const { schema, identitySchema } = reader;
    const found = factsOf(imported);
    const [[path, value] = []] = keysOf(found, identitySchema);
    // The value would be in the request's URL.
    if (path === undefined || value === undefined || schema.attributes.get(path)?.sensitive) return [];

    const holders: Holder[] = [];
    let hits = 0;
    const onUnread = ({ states }: UnreadStates): unknown =>
      holders.push({ name: `${states.join(', ')}, which could not be searched`, isCertain: false });
    for await (const hit of client.resources.search({ value }).noting(onUnread)) {
      if (++hits > MAX_SEARCH_HITS)
        return [...holders, { name: 'one of the many states that name it', isCertain: false }];
      if (!hit.current || hit.state === own || hit.path !== path) continue;
      const { mode, type } = parseAddress(hit.address);
      if (mode !== 'managed' || type !== reader.type) continue;
      for (const held of await client.resources.show(hit.state, { address: hit.address }).all()) {
        const same = sameObject(found, held, { reader, isSameProvider: false, isNamed });
        if (same !== 'no')
          holders.push({ name: `${objectName(held)} in ${hit.state}`, isCertain: same === 'yes' });
      }
    }
    return holders;
  }
}
