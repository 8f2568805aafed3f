import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '#core';
import { type Engine, PROJECT_ROOT } from '../support/index.js';

export const RELEASES_DIR = join(PROJECT_ROOT, 'test/fixtures/releases');

/** `release.json`: what the store holds. Old folders are never edited, so a new field must be optional. */
export interface Release {
  readonly writtenAt: string;
  /** Like the tokens and secrets, it was made for this fixture and guards nothing. */
  readonly testMasterKey: string;
  readonly tokens: { readonly reader: string; readonly revoked: string };
  /** Each is in some version or run, and no query may show it. */
  readonly secrets: readonly string[];
  readonly checkpoint: string;
  /** The SHA-256 of each version and refused write, by its path in the API. */
  readonly files: Readonly<Record<string, string>>;
  readonly failedRun: { readonly id: string; readonly state: string; readonly engine: Engine };
  /** `created` is what its provider had made, which no version holds yet. */
  readonly killedRun: { readonly id: string; readonly state: string; readonly created: readonly string[] };
  /** Unlocked, and out of every webhook's scope. */
  readonly writableState: string;
  /** Every type that the release could write. */
  readonly eventTypes: readonly string[];
  /** Why the store has none of a type. */
  readonly absentEventTypes: Readonly<Record<string, string>>;
}

export function releaseNames(): string[] {
  return existsSync(RELEASES_DIR) ? readdirSync(RELEASES_DIR).sort() : [];
}

export function readReleased<Content = any>(directory: string, file: string): Content {
  return parseJson(readFileSync(join(directory, file), 'utf8')) as Content;
}

export const statePath = (state: string, rest = ''): string => `/states/${encodeURIComponent(state)}${rest}`;
