/** A name, in which quoted keys may hold commas. */
const MEMBER = /(?:"(?:[^"\\]|\\.)*"|[^,"])+/g;

/** The members of the cycle that one of the engine's diagnostics reports, in its order; else undefined. */
export function reportedCycle(summary: string): string[] | undefined {
  const list = /^(?:Cycle|Self reference): ([^]+)/.exec(summary)?.[1];
  return list?.match(MEMBER)?.map((member) => member.trim());
}
