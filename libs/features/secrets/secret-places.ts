import { LRUCache } from 'lru-cache';
import type { SecretPlace } from '#contract';
import { getOrAdd, jsonEqual } from '#core';
import {
  lastStoredRevision,
  latestRevision,
  readRevision,
  valueHash,
  type Revision,
} from '#features/history';
import { subjectOfObject } from '#features/states';
import { shownPath, type ShownValue, type StateReader } from '#redaction';
import { fromJson } from '#store';
import { parseFieldPath, printFieldPath, valueAt, visitLeaves, type FieldPath } from '#terraform';
import type { SecretRow } from './tables.js';

const MAX_OPEN_OBJECTS = 100;

export interface PlaceInState extends SecretPlace {
  readonly state: string;
}

interface PlaceOfSecret extends SecretPlace {
  readonly wholePath: string;
}

interface OpenObject {
  readonly shown: ShownValue;
  /** The paths of its hidden values, by their hash. */
  readonly hidden: ReadonlyMap<number, FieldPath[]>;
}

/** Says where secrets are, as a reader may see it. One object can hold thousands, so it is redacted once for a page. */
export class SecretPlaces {
  private readonly objects = new LRUCache<number, Promise<OpenObject | undefined>>({ max: MAX_OPEN_OBJECTS });
  private readonly places = new Map<number, Promise<PlaceOfSecret>>();

  constructor(readonly reader: StateReader) {}

  /** Its `path` is judged by the last that was stored of its object. */
  ofSecret(row: SecretRow): Promise<PlaceOfSecret> {
    const { reader } = this;
    return getOrAdd(this.places, row.id, async () => {
      const { content, redactor } = await reader.open(({ vaults }) => vaults.get(fromJson(row.sealed_path)));
      const wholePath = content.toString();
      const steps = parseFieldPath(wholePath);
      const object =
        steps.length > 1
          ? await this.open(reader, lastStoredRevision(reader.tables, row.history))
          : undefined;
      return {
        address: latestRevision(reader.tables, row.history)?.address ?? '',
        path: redactor.text(steps.length > 1 ? printFieldPath(shownPath(steps, object?.shown)) : wholePath),
        wholePath,
      };
    });
  }

  /** A place that shows the value in clear is left out: naming it would hand the secret to a reader. */
  async ofHiddenCopies(
    reader: StateReader,
    history: number,
    hash: number,
    limit: number,
  ): Promise<PlaceInState[]> {
    const revision = latestRevision(reader.tables, history);
    const object = await this.open(reader, revision);
    if (!revision || !object) return [];
    const redactor = await reader.hiding();
    return (object.hidden.get(hash) ?? []).slice(0, limit).map((path) => ({
      state: reader.state,
      address: revision.address,
      path: redactor.text(printFieldPath(shownPath(path, object.shown))),
    }));
  }

  private async open(reader: StateReader, revision: Revision | undefined): Promise<OpenObject | undefined> {
    if (!revision) return undefined;
    return getOrAdd(this.objects, revision.id, async () => {
      const { content, redactor } = await reader.open(async (ledger) => ({
        object: await readRevision(ledger, revision),
        hashOf: (text: string) => valueHash(ledger, text),
      }));
      const { object, hashOf } = content;
      if (!object) return undefined;
      const shown = redactor.value(subjectOfObject(object));
      const hidden = new Map<number, FieldPath[]>();
      visitLeaves(object.attributes, (leaf, path) => {
        if (leaf !== null && !jsonEqual(valueAt(shown, path), leaf))
          getOrAdd(hidden, hashOf(String(leaf)), () => []).push([...path]);
      });
      return { shown, hidden };
    });
  }
}
