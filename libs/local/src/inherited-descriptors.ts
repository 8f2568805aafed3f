import { readlinkSync } from 'node:fs';
import { orUndefined } from '#core';

/** Node keeps those up to here from its children, and lets higher ones pass. */
const LOW_DESCRIPTORS = 17;
const STANDARD_STREAMS = 3;

function targetOf(descriptor: number): string {
  return orUndefined(() => readlinkSync(`/proc/self/fd/${descriptor}`)) ?? '';
}

/** Taken before the command opens anything. */
const AT_START = Array.from({ length: 2 * LOW_DESCRIPTORS }, (_, descriptor) => targetOf(descriptor));

/** Node's own are not files, and it holds both ends of its pipes. */
function isInherited(target: string): boolean {
  const ends = AT_START.slice(STANDARD_STREAMS).filter((other) => other === target);
  return target.startsWith('/') || (target.startsWith('pipe:') && ends.length === 1);
}

/** The rest of a child's `stdio`, so that `3<file` means to it what it does to a child of the shell. Linux only. */
export function inheritedDescriptors(): (number | 'ignore')[] {
  return AT_START.slice(0, LOW_DESCRIPTORS)
    .map((target, descriptor) =>
      isInherited(target) && targetOf(descriptor) === target ? descriptor : 'ignore',
    )
    .slice(STANDARD_STREAMS);
}
