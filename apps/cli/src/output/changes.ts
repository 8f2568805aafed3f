import type { Authorship, FieldChange, ObjectIdentity } from '#contract';
import { showTime, showValue } from './terminal.js';

export function showObject({ address, deposed }: ObjectIdentity): string {
  return deposed === undefined ? address : `${address} (deposed object ${deposed})`;
}

export function showAuthor({ actor, who }: Pick<Authorship, 'actor' | 'who'>): string {
  return who ? `${actor} (${who})` : actor;
}

/** Of an outside write, it may only be known when it was found. */
export function showWritten({ time, copied }: Pick<Authorship, 'time' | 'copied'>): string {
  return copied?.timeKnown === false ? `found at ${showTime(time)}` : showTime(time);
}

export function showChange({ path, property, before, after }: FieldChange): string {
  const name = property ? `(${property})` : path;
  if (before === undefined) return `+ ${name} = ${showValue(after)}`;
  if (after === undefined) return `- ${name} = ${showValue(before)}`;
  return `~ ${name}: ${showValue(before)} -> ${showValue(after)}`;
}
