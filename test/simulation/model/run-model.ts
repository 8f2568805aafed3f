import assert from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import type { Change, StateModel } from './state-model.js';

export class RunModel {
  /** What its client has recorded, whether or not it has reached a server. */
  readonly sent: any[] = [];
  stored = 0;
  /** How many records it had when it was sealed. */
  sealedAt: number | undefined;
  ended = false;
  settledAt = 0;
  /** The names of the objects in its plan. */
  creates: readonly string[] = [];
  hasMutated = false;
  isCleared = false;
  wasSpent = false;
  wasRejected = false;
  private readonly settlements = new Set<string>();
  private readonly reports = new Set<string>();
  /** The addresses that it has an open doubt about. */
  private readonly doubted = new Set<string>();

  constructor(
    readonly id: string,
    readonly state: StateModel,
    readonly actor: string,
  ) {}

  get isOver(): boolean {
    return this.ended || this.sealedAt !== undefined;
  }

  /** The ids of the objects that it is known to have made, and that nobody has dealt with. */
  unsettledObjects(upTo = this.stored): string[] {
    const results = this.sent.slice(this.settledAt, upTo).filter(({ type }) => type === 'CallSucceeded');
    return results.map(({ object }) => object.value.id);
  }

  /** `records` are those of a RecordsStored, as the store gives them back. */
  apply({ type, data }: Change, records: readonly unknown[]): void {
    this.hasMutated ||= type === 'CallStarted';
    this.isCleared ||= type === 'ApplyCleared';
    this.wasSpent ||= type === 'ApprovalSpent';
    this.wasRejected ||= type === 'RunRejected';
    if (type === 'RecordsStored') {
      const expected = this.sent.slice(this.stored, this.stored + data.count);
      assert(
        data.first === this.stored && isDeepStrictEqual(records, expected),
        'A record was lost or doubled.',
      );
      this.stored += data.count;
    } else if (type === 'CallStarted') {
      assert(this.sealedAt === undefined, 'A mutation started after the seal.');
    } else if (type === 'RunSealed') {
      assert(this.sealedAt === undefined, 'The run was sealed twice.');
      this.sealedAt = this.stored;
    } else if (type === 'RunSucceeded' || type === 'RunFailed') {
      assert(!this.ended, 'The run ended twice.');
      this.ended = true;
    } else if (type === 'RunSettled') {
      this.settle(data.how, data.records);
    } else if (type === 'RecoveryReported') {
      assert(!this.reports.has(`${data.how} ${data.records}`), 'One recovery was reported twice.');
      assert(!this.reports.has(`recovered ${data.records}`), 'Results that were written were given up.');
      this.reports.add(`${data.how} ${data.records}`);
    } else if (type === 'DoubtsRaised') {
      for (const { address } of data.first) this.doubted.add(address);
    } else if (type === 'DoubtsSettled') {
      for (const { address } of data.first) assert(this.doubted.delete(address), 'No such doubt was open.');
      this.requireAccountedFor(this.settledAt);
    }
  }

  private settle(how: string, records: number): void {
    assert(!this.settlements.has(`${how} ${records}`), `The run was ${how} twice.`);
    assert(!this.settlements.has(`recovered ${records}`), `A recovered run counts as ${how}.`);
    this.settlements.add(`${how} ${records}`);
    for (const id of how === 'dismissed' ? [] : this.unsettledObjects(records)) {
      const isHeld = this.state.versions.some(({ bytes }) => bytes.includes(`"${id}"`));
      assert(isHeld, `The run counts as ${how}, but no version holds ${id}.`);
    }
    this.settledAt = Math.max(this.settledAt, records);
    this.requireAccountedFor(records);
  }

  /** Each create that may have been sent is in some version, or in doubt. */
  private requireAccountedFor(records: number): void {
    const known = this.sent.slice(0, this.stored);
    for (const { type, call, address } of known.slice(0, Math.min(records, this.sealedAt ?? records))) {
      if (type !== 'CallStarted' || known.some((end) => end.call === call && end.reason === 'not-sent'))
        continue;
      const isHeld = this.state.versions.some(({ bytes }) => bytes.includes(`"${address.split('.')[1]}"`));
      assert(isHeld || this.doubted.has(address), `${address} is neither in a version nor in doubt.`);
    }
  }
}
