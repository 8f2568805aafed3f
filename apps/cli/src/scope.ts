import type { Option } from 'commander';
import { scopeOption, type StateOptions } from './options.js';
import { lacksStates } from './output/unread.js';

export interface ScopeOptions extends StateOptions {
  readonly scope?: string;
}

/** Makes a list about one state into one across states. */
export function acrossStatesOption(): Option {
  return scopeOption("every state that a glob selects, such as 'prod/*'").conflicts('state');
}

/** A script must not take a part of the scope for all of it. */
export function failIfScopeIsPartial({ scope }: ScopeOptions): void {
  if (scope !== undefined && lacksStates()) process.exitCode = 1;
}
