import type { SecretSummary } from '#contract';
import { driftOpenAt } from '#features/drift';
import { listSecrets } from '#features/secrets';
import { EVERYTHING } from '../state-view.js';
import { listTable } from './table.js';

const HOUR_MS = 3_600_000;

export const drift = listTable({
  name: 'drift',
  description: 'Each open drift finding',
  columns: {
    id: ['integer', 'Counts 1, 2, 3 in each state'],
    address: ['text', 'The object; it joins with resources'],
    type: ['text', 'Its type'],
    kind: ['text', 'changed, deleted, ignored, order-only, placeholder, computed or formatting'],
    real: ['boolean', 'Whether its kind is changed or deleted'],
    actual: [
      'json',
      'All attributes as they were found; null if the object is gone, or the state already has them',
    ],
    attributes: ['json', 'The differences, each with path, before, after and kind'],
    absorbedIn: ['integer', 'The version that took the change into state'],
    maybeSideEffectOf: ['integer', 'The version of an apply that may have caused it'],
    lastClean: ['time', 'When the object was last seen without it'],
    firstSeen: ['time', 'When it was found'],
    lastSeen: ['time', 'When it was last seen; null at an earlier time, if it was seen after that'],
    runId: ['text', 'The run that found it'],
    perpetual: ['boolean', 'Whether it came back right after an apply'],
    cure: ['text', 'For a perpetual diff, the lines that would end it'],
  },
  async items({ reader, time, version, proposal }) {
    const open = await driftOpenAt(reader, time === undefined ? undefined : { time, version });
    // A plan has seen the objects as they are.
    return proposal
      ? open.filter(({ kind }) => kind !== 'deleted').map((one) => ({ ...one, actual: undefined }))
      : open;
  },
});

/** From the events that it had by then. Only the last 100 are kept with it, so the counts are not known. */
function secretThen(
  { address, path, writeOnly, history }: SecretSummary,
  time: string,
): Partial<SecretSummary>[] {
  const events = history.filter((event) => event.time <= time);
  const lastWritten = events.findLast(({ type }) => type === 'written');
  const ageDays =
    lastWritten && Math.floor((Date.parse(time) - Date.parse(lastWritten.time)) / (24 * HOUR_MS));
  const cleared = events.at(-1)?.type === 'cleared';
  return events.length > 0 ? [{ address, path, writeOnly, lastWritten, ageDays, cleared }] : [];
}

export const secrets = listTable({
  name: 'secrets',
  description: 'Where secrets stand and when they were written, without their values',
  columns: {
    address: ['text', 'The object, as it was last called'],
    path: ['text', 'Where in it'],
    lastWritten: ['json', 'The time, actor, run and version of its last write'],
    ageDays: ['integer', 'Whole days since then, counted again each hour'],
    cleared: ['boolean', 'Whether it is no longer in use'],
    writeOnly: ['boolean', 'Whether it is an attribute that never reaches state'],
    writes: ['integer', 'How many values it has had. Null at an earlier time, as are the columns after it'],
    unreadableReads: ['integer', 'How often a read gave a placeholder for it'],
    reused: ['boolean', 'Whether an old value ever came back'],
    outsideChangesUndetectable: ['boolean', 'Whether it cannot be read back'],
  },
  stamp: ({ reader, stamps }) => `${stamps.events} ${Math.floor(reader.now.getTime() / HOUR_MS)}`,
  async items({ reader, time, summary, open }) {
    if (summary.opaque) await open();
    const { items } = await listSecrets(reader, { ...EVERYTHING, withoutUses: true });
    return time === undefined ? items : items.flatMap((secret) => secretThen(secret, time));
  },
});
