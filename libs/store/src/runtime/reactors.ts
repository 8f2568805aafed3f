import { hasCode, type Recorded } from '#core';
import type { Ledger } from '../ledger.js';
import type { StoredRecord } from '../log/port.js';
import { breathing } from '../breathing.js';
import type { ReadModelDatabase } from './database.js';
import { isEnvironmental } from './failures.js';
import type { Consumer, OnError } from './follower.js';
import type { LogIndex } from './log-index.js';
import { ALL_STATES, findPartition, type Partitions } from './partitions.js';
import { progressOf, saveProgress } from './progress.js';
import { requireRunning } from './stopping.js';

/** No later attempt would succeed. */
const HOPELESS = ['event_damaged', 'payload_damaged', 'history_damaged', 'key_destroyed'];

export interface Reactor {
  readonly name: string;
  /** Whether it has any use for events of a type. The others do not wake it, and are not decoded. */
  wants(type: string): boolean;
  /** The position up to which a state's events were dealt with, by any server. A new one begins there. */
  doneUpTo?(state: string): Promise<number>;
  /**
   * Gets those events of a state in commit order, on every server, and again after a crash or a lost data
   * directory. To act once, it must decide from its target stream whether the event was already dealt with.
   */
  react(event: Recorded): Promise<void>;
}

export interface ReactorSettings {
  readonly ledger: Ledger;
  readonly database: ReadModelDatabase;
  readonly index: LogIndex;
  readonly stopping: AbortSignal;
  readonly onError: OnError;
}

/** Gives a state's events to a reactor. */
export class ReactorConsumer implements Consumer {
  readonly name: string;
  readonly title: string;
  readonly partitions: Partitions = ALL_STATES;

  constructor(
    private readonly reactor: Reactor,
    private readonly settings: ReactorSettings,
  ) {
    this.name = reactor.name;
    this.title = `${reactor.name} reactor`;
  }

  async takeTurn(state: string, upTo: number): Promise<void> {
    const { database, index, stopping } = this.settings;
    const saved = progressOf(database.live, state, this.name).position;
    let position = saved === 0 ? await this.firstPosition(state) : saved;
    const breathe = breathing();
    try {
      const { records, end } = await index.pageOf(state, position, upTo, (type) => this.reactor.wants(type));
      for (const record of records) {
        requireRunning(stopping);
        await this.give(state, record);
        position = Number(record.position);
        await breathe();
      }
      position = end;
    } finally {
      if (position > saved)
        await database.writer.transaction((tables) =>
          saveProgress(tables, { partition: state, consumer: this.name, position }),
        );
    }
  }

  private async firstPosition(state: string): Promise<number> {
    try {
      return (await this.reactor.doneUpTo?.(state)) ?? 0;
    } catch (error) {
      if (hasCode(error, ...HOPELESS)) return 0;
      throw error;
    }
  }

  private async give(state: string, record: StoredRecord): Promise<void> {
    const { ledger, database, onError } = this.settings;
    try {
      await this.reactor.react(ledger.formats.decode(record).event);
    } catch (error) {
      if (hasCode(error, 'key_destroyed')) return;
      const isErased = record.position < (findPartition(database.live, state)?.erased_at ?? 0);
      if (!hasCode(error, ...HOPELESS) && (!isErased || isEnvironmental(error))) throw error;
      onError(error, { consumer: this.name, state });
    }
  }
}
