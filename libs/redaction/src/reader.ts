import type { LRUCache } from 'lru-cache';
import { getOrAdd, hasCode, requireScope, type PayloadRef, type Principal } from '#core';
import { partitionsNamed, type Ledger, type Moment, type Tables, type View } from '#store';
import { stateAndProducers } from './producers.js';
import { recordRawRead, type RawRead } from './raw-reads.js';
import { REVEALING, type Redactor } from './redactor.js';
import type { Proposal, Redactors } from './redactors.js';

type Load<Content> = (ledger: Ledger) => Content | Promise<Content>;

/** What was read from payloads, with the redactor that knows every secret in it. */
export interface Opened<Content> {
  readonly content: Content;
  readonly redactor: Redactor;
}

/** One request's access to the ledger. */
export interface Reading {
  readonly ledger: Ledger;
  readonly view: View;
  readonly redactors: Redactors;
  readonly caller: Principal;
  /** Absent for a query that does not wait for the projections. */
  moment?: Moment;
  /** States whose rows may be old or incomplete. The answer leaves them out, and the bus names them. */
  readonly unread: Set<string>;
  /** The redactors of the states that were last opened, at the moment. */
  readonly hiding: LRUCache<string, Promise<Redactor>>;
  /** The caller asked to see secrets. */
  readonly reveal?: boolean;
  /** The states whose revealing has been recorded. */
  readonly revealed: Set<string>;
}

/** What a query reads with. Rows hold no values; those are in payloads, which belong to a state: see `on`. */
export class Reader {
  readonly caller: Principal;

  constructor(protected readonly reading: Reading) {
    this.caller = reading.caller;
  }

  get tables(): Tables {
    return this.moment.tables;
  }

  /** Up to this position in the log, no state that was read lacks an event. */
  get horizon(): number {
    return this.moment.horizon;
  }

  get unread(): ReadonlySet<string> {
    return this.reading.unread;
  }

  /** For a state that turns out to be unreadable while the answer is made. The bus names it with the others. */
  noteUnread(state: string): void {
    this.reading.unread.add(state);
  }

  get now(): Date {
    return this.reading.ledger.clock();
  }

  protected get moment(): Moment {
    const { moment } = this.reading;
    if (!moment) throw new Error('This query does not wait for the projections');
    return moment;
  }

  /** For an answer that is still being made when its handler returns. */
  keepUntil(done: Promise<unknown>): void {
    this.reading.view.keepUntil(done);
  }

  /** Fails for a state outside the caller's scope. */
  on(state: string): StateReader {
    requireScope(this.caller, state);
    return new StateReader(this.reading, state);
  }

  /** For an answer that shows no value, such as a graph or a list of tokens. It comes with no means to show one. */
  async inspect<Content>(load: Load<Content>): Promise<Content> {
    return load(this.reading.ledger);
  }
}

/** The only way from one state's payloads to values that a caller may see. */
export class StateReader extends Reader {
  constructor(
    reading: Reading,
    readonly state: string,
  ) {
    super(reading);
  }

  /**
   * Reads payloads that rows point at. A row is projected together with its secrets, so the redactor knows them.
   * Only with `read` is a request to reveal granted, and that is what the log then says of it.
   */
  async open<Content>(load: Load<Content>, read?: RawRead['data']): Promise<Opened<Content>> {
    const content = await this.inspect(load);
    return { content, redactor: (await this.reveals(read)) ? REVEALING : await this.hiding() };
  }

  /** As `open`, for what comes from a stream, which may be ahead of the rows. */
  openLatest<Content>(load: Load<Content>, read?: RawRead['data']): Promise<Opened<Content>> {
    return this.open(async (ledger) => {
      const content = await load(ledger);
      this.reading.moment = await this.reading.view.require(partitionsNamed(this.state));
      this.reading.hiding.clear();
      return content;
    }, read);
  }

  /** Content as it is stored, secrets and all. It needs the permission, and is recorded before it is returned. */
  async openRaw<Content>(load: Load<Content>, read: RawRead['data']): Promise<Content> {
    const content = await this.inspect(load);
    await recordRawRead(this.reading.ledger, this.state, this.caller, read);
    return content;
  }

  /** Whether the caller asked to see secrets. The first such answer is recorded. */
  async reveals(read: RawRead['data'] | undefined): Promise<boolean> {
    if (!read || !this.reading.reveal) return false;
    const { ledger, revealed } = this.reading;
    if (!revealed.has(this.state)) await recordRawRead(ledger, this.state, this.caller, read);
    revealed.add(this.state);
    return true;
  }

  /** Fails if the state's secrets are not all known. For an answer that would mislead even when it is empty. */
  async requireIntact(): Promise<void> {
    if (!this.reading.reveal) await this.hiding();
  }

  /** The text of an event's note, redacted. It is left out if the state is erased, or its secrets are not all known. */
  async note(note: PayloadRef | undefined): Promise<string | undefined> {
    if (!note) return undefined;
    try {
      const { content, redactor } = await this.open(({ vaults }) => vaults.get(note));
      return redactor.text(content.toString());
    } catch (error) {
      if (hasCode(error, 'key_destroyed', 'history_damaged', 'payload_damaged', 'state_set_aside'))
        return undefined;
      throw error;
    }
  }

  /** The redactor that `open` gives a reader; with a proposal, for what comes from that run. */
  hiding(proposal?: Proposal): Promise<Redactor> {
    const { state, moment } = this;
    const { view, redactors, hiding } = this.reading;
    // A value may be a copy of a producer's secret, so the producers must be as far on as this state.
    const make = async (): Promise<Redactor> =>
      redactors.of(
        await view.alongside(moment, state, stateAndProducers(state, proposal?.run)),
        state,
        proposal,
      );
    return proposal ? make() : getOrAdd(hiding, state, make);
  }
}
