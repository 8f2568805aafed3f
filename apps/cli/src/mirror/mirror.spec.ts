import { Downloads } from './downloads.js';
import { lockSpans, spansAt, writerAmong } from './lock-spans.js';
import { MemoryOfPasses } from './memory-of-passes.js';
import { nameOfFile, nameOfObject, workspaceRoots } from './names.js';
import { emptyTally, type Outcome } from './outcome.js';
import { idOfNullVersion, pendingVersions } from './pending.js';
import { entriesOf, idsInOrder, objectsOf } from './s3/listing.js';
import type { History, Source, StoredVersion } from './source.js';

const at = (second: number) => new Date(second * 1000).toISOString();
const put = (id: string, second: number, size = 1): StoredVersion => ({
  id,
  time: at(second),
  size,
  handle: id,
});
const marker = (second: number, id = `m${second}`): StoredVersion => ({ id, time: at(second), size: 0 });
const ids = (versions: readonly StoredVersion[]) => versions.map(({ id }) => id);

describe('names', () => {
  const roots = workspaceRoots(['teams/ws/']);
  it.each([
    ['network/terraform.tfstate', 'network'],
    ['env:/prod/pay/terraform.tfstate', 'pay@prod'],
    ['teams/ws/dev/pay.tfstate', 'pay@dev'],
    ['env:/alone', 'env:/alone'],
    ['plain', 'plain'],
  ])('of the object %s', (key, name) => expect(nameOfObject(key, roots)).toBe(name));

  it.each([
    ['terraform.tfstate', 'infra'],
    ['terraform.tfstate.d/prod/terraform.tfstate', 'infra@prod'],
    ['a/b/terraform.tfstate.d/prod/terraform.tfstate', 'a/b@prod'],
    ['env:/prod/pay/x.tfstate', 'pay/x@prod'],
  ])('of the file %s', (path, name) => expect(nameOfFile(path, 'infra', roots)).toBe(name));
});

describe('the versions that are still to be copied', () => {
  const versions = [put('a', 1), put('b', 2), put('c', 2), put('d', 3)];
  it.each([
    ['go by the listing within a second', { id: 'b', time: at(2) }, ['c', 'd']],
    ['are none after the newest', { id: 'd', time: at(3) }, []],
    ['go by time once the last has expired', { id: 'gone', time: at(2) }, ['b', 'c', 'd']],
    [
      'leave what shared a second with a replaced null version',
      { id: idOfNullVersion(at(2)), time: at(2) },
      ['d'],
    ],
    ['have the newest when later ones were removed', { id: 'gone', time: at(9) }, ['d']],
  ])('%s', (_title, listed, expected) => expect(ids(pendingVersions(versions, listed))).toEqual(expected));
});

describe('the locks of a second', () => {
  const locksAt = (history: StoredVersion[], second: number) =>
    spansAt(lockSpans(history), at(second)).map(({ lock }) => lock?.id);
  const history = [put('a', 10), marker(12), put('b', 12), marker(15), put('c', 20)];
  it.each([
    [9, []],
    [10, ['a']],
    [12, ['a', 'b']],
    [15, ['b']],
    [17, []],
    [99, ['c']],
  ])('%d', (second, expected) => expect(locksAt(history, second)).toEqual(expected));

  it('are not known where the history has a gap', () => {
    expect(locksAt([marker(5), put('a', 5 + 1), marker(8)], 5)).toEqual([undefined]);
    expect(locksAt([put('a', 1), put('b', 9), marker(10)], 5)).toEqual([undefined]);
    expect(locksAt([put('a', 1), marker(9, idOfNullVersion(at(9)))], 5)).toEqual([undefined]);
  });

  it('name a writer only if one alone can have written', () => {
    const [plan, apply] = [
      { operation: 'OperationTypePlan' },
      { operation: 'OperationTypeApply', who: 'ann' },
    ];
    expect(writerAmong([plan, apply])).toBe(apply);
    for (const locks of [
      [],
      [plan],
      [apply, { operation: 'state-mv' }],
      [apply, {}],
      [{ operation: 'tfledger migrate' }],
    ])
      expect(writerAmong(locks)).toBeUndefined();
  });
});

describe('a listing', () => {
  const listed = (Key: string, VersionId: string) => ({ Key, VersionId, LastModified: new Date(0) });

  it("keeps S3's order of versions and delete markers within a second", () => {
    const page = {
      Versions: ['v3', 'v2', 'v1'].map((id) => listed('k', id)),
      DeleteMarkers: [listed('k', 'm')],
    };
    const xml = ['v3', 'v2', 'm', 'v1'].map((id) => `<VersionId>${id}</VersionId>`).join('');
    expect(ids(entriesOf(page, idsInOrder(xml)))).toEqual(['v3', 'v2', 'm', 'v1']);
  });

  it('joins an object and its lock file across other keys and pages', async () => {
    const pages = [
      [listed('a', '2'), listed('a', '1'), listed('a-b', '4')],
      [listed('a-b', '3'), listed('a.tflock', 'l2')],
      [listed('a.tflock', 'l1'), listed('b.tflock', 'l3'), listed('c', '5')],
    ];
    const found = [];
    const entries = (async function* () {
      for (const Versions of pages) yield entriesOf({ Versions }, []);
    })();
    for await (const { key, versions, locks } of objectsOf(entries))
      found.push([key, ids(versions), ids(locks)]);
    expect(found).toEqual([
      ['a-b', ['3', '4'], []],
      ['a', ['1', '2'], ['l1', 'l2']],
      ['c', ['5'], []],
    ]);
  });
});

it('downloads ahead within 64 MiB, and frees what a reader leaves', async () => {
  const downloads = new Downloads({} as Source, 16);
  const versions = Array.from({ length: 9 }, (_, n) => put(String(n), n, 30 * 2 ** 20));
  let [held, most] = [0, 0];
  const load = () => Promise.resolve((most = Math.max(most, ++held)));
  const readAll = async () => {
    const seen = [];
    for await (const [version] of downloads.inOrder(versions, load)) {
      await new Promise(setImmediate);
      seen.push(version);
      held--;
    }
    return seen;
  };
  for await (const [version] of downloads.inOrder(versions, () => Promise.resolve()))
    if (version.id === '1') break;
  expect(await Promise.all([readAll(), readAll()])).toEqual([versions, versions]);
  expect(most).toBe(2);
});

it('has a follower look at an unchanged state once an hour, and at a failed one each time', () => {
  let minutes = 0;
  const memory = new MemoryOfPasses(() => minutes * 60_000);
  const history = (...versions: StoredVersion[]) => ({ location: 'l', versions }) as unknown as History;
  const outcome = (status: Outcome['status']): Outcome => ({ location: 'l', status, ...emptyTally() });
  const [one, two] = [history(put('a', 1)), history(put('a', 1), put('b', 2))];

  memory.note(outcome('current'), one);
  minutes = 59;
  expect([memory.isDue(one), memory.isDue(two)]).toEqual([false, true]);
  minutes = 60;
  expect([memory.isDue(one), memory.note(outcome('current'), one)]).toEqual([true, false]);
  expect([
    memory.note(outcome('failed'), two),
    memory.isDue(two),
    memory.note(outcome('failed'), two),
  ]).toEqual([true, true, false]);
});
