import type { RuleSubject } from '#recording';
import type { Call } from '../call.js';
import type { Recorder } from '../recording/recorder.js';

export interface RuleContext {
  readonly recorder: Recorder;
  /** Tells the user. The text must hold no attribute value. */
  readonly notify: (text: string) => void;
}

export function subjectOfCall({ type, target }: Call): RuleSubject {
  return { type, address: target.address };
}

export function nameOf({ type, target }: Call): string {
  return target.address ?? type ?? '';
}

export function seconds(ms: number): string {
  return `${Math.ceil(ms / 100) / 10}s`;
}
