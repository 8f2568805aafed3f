import { FileCache } from './file-cache.js';

const ref = (key: string, version: number) => ({ key, packs: [version] });
const file = (key: string, version: number): any => ({
  document: { ref: ref(key, version), bytes: Buffer.of(1) },
});

describe('FileCache', () => {
  it("keeps each state's last two written files while its history is read", () => {
    const cache = new FileCache();
    cache.add(file('other', 1), 'written');
    for (const version of [5, 6, 7]) cache.add(file('a', version), 'written');
    for (const version of [1, 2, 3, 4]) cache.add(file('a', version), 'read');

    expect([1, 2, 3, 4, 5, 6, 7].filter((version) => cache.get(ref('a', version)))).toEqual([3, 4, 6, 7]);
    expect(cache.get(ref('other', 1))).toBeDefined();
  });

  it.each([
    { use: 'written', needed: 6, kept: [1, 2, 6] },
    { use: 'read', needed: 3, kept: [2, 5, 6] },
    // The newest is then a refused write.
    { use: 'written', needed: 5, kept: [1, 2, 5, 6] },
  ] as const)('keeps $kept when it makes room among the $use files for $needed', ({ use, needed, kept }) => {
    const cache = new FileCache();
    for (const version of [5, 6]) cache.add(file('a', version), 'written');
    for (const version of [1, 2]) cache.add(file('a', version), 'read');
    for (const version of [1, 2]) cache.add(file('other', version), use);

    cache.makeRoom(use, ref('a', needed));
    // It has room now.
    cache.makeRoom(use, ref('a', needed));

    expect([1, 2, 5, 6].filter((version) => cache.get(ref('a', version)))).toEqual(kept);
    expect(cache.get(ref('other', 1))).toBeDefined();
  });
});
