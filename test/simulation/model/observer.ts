import assert from 'node:assert';
import { runsOf } from '#features/runs';
import type { Ledger, StoredRecord } from '#store';
import { chainHash, EMPTY_TIP } from '../../../libs/store/src/log/chain.js';
import { LOG_START, PAYLOAD_STREAM_PREFIX } from '../../../libs/store/src/log/port.js';
import { openLedger } from '../world/server.js';
import type { World } from '../world/world.js';
import { CANARY } from './disclosure.js';
import { RunModel } from './run-model.js';
import type { StateModel } from './state-model.js';

/** Whether the newest version gives an object a password that it did not have in the last readable one. */
function writesSecret({ versions }: StateModel): boolean {
  const before = versions.slice(0, -1).findLast(({ file }) => file)?.file?.things ?? {};
  return Object.entries(versions.at(-1)!.file?.things ?? {}).some(
    ([name, { attributes }]) => attributes.password !== before[name]?.attributes.password,
  );
}

/** Reads what each step committed through a ledger of its own, which shares no cache with a server. */
export class Observer {
  private position = LOG_START;
  private readonly tips = new Map<string, StoredRecord>();
  private ledger!: Ledger;

  constructor(private readonly world: World) {}

  async catchUp(): Promise<void> {
    const page = await this.world.store.readAll({ after: this.position, limit: 1000 });
    this.position = page.next;
    for (const record of page.records) {
      this.ledger ??= await openLedger(this.world);
      this.checkStored(record);
      if (!record.stream.startsWith(PAYLOAD_STREAM_PREFIX))
        await this.follow(this.ledger.formats.decode(record).event);
    }
  }

  private checkStored(record: StoredRecord): void {
    const { stream, type, data, hash } = record;
    const expected = chainHash(
      this.ledger.keyring.chainKey,
      stream,
      this.tips.get(stream) ?? EMPTY_TIP,
      record,
    );
    assert(expected.equals(hash), `${type} breaks the chain of ${stream}.`);
    assert(!data.includes(CANARY), `${type} holds a value in clear.`);
    this.tips.set(stream, record);
  }

  private async follow(event: any): Promise<void> {
    const { world, ledger } = this;
    const { model } = world;
    const { type, data, stream, revision, runId } = event;
    const state = model.states.find(({ name }) => name === event.state)!;
    const { version, number, lockId, id, reason, how, records } = { ...data, ...data.written };
    world.note(
      type,
      `${event.state} ${event.actor} ${JSON.stringify({ version, number, lockId, id, reason, how, records, runId })}`,
    );

    if (data.source) {
      const name = `${type} ${data.source.stream} ${data.source.revision}`;
      assert(!model.derived.has(name), `A reactor doubled ${name}.`);
      model.derived.add(name);
    } else if (type === 'MasterKeyRotated') {
      model.recordedRotations++;
    } else if (type === 'ProtectionSet') {
      model.states.find(({ name }) => name === data.scope)!.protection.isOn = true;
    } else if (stream.startsWith('run-')) {
      if (type === 'RunStarted') model.runs.set(runId, new RunModel(runId, state, event.actor));
      state.protection.follow(event, model.runs.get(runId)!, model.runs);
      model.runs
        .get(runId)!
        .apply(event, type === 'RecordsStored' ? (await runsOf(ledger).batch(data)).records : []);
      if (type === 'PlanRecorded' && data.json && data.version === state.now.version)
        model.owed.set(`DriftChecked ${stream} ${revision}`, state);
    } else if (type === 'RecoveryReported' || type.startsWith('Doubts')) {
      model.runs.get(runId)!.apply(event, []);
    } else if (stream.startsWith('state-') && !data.objects && type !== 'UnapprovedWriteFound') {
      const ref = (data.written ?? data.content)?.document;
      model.commit(state, { ...event, bytes: ref && (await ledger.files.document(ref)).bytes });
      if (data.written && writesSecret(state)) model.owed.set(`SecretWritten ${stream} ${revision}`, state);
    }
  }
}
