import type { SecretPlace } from '#contract';
import { lastStoredRevision, latestRevision, readRevision } from '#features/history';
import { subjectOfObject } from '#features/states';
import { shownPath, type StateReader } from '#redaction';
import { fromJson } from '#store';
import { parseFieldPath, printFieldPath } from '#terraform';
import type { SecretRow } from './tables.js';

interface PlaceOfSecret extends SecretPlace {
  readonly wholePath: string;
}

/** Where a secret is. Its `path` is as a reader may see it, judged by the last that was stored of its object. */
export async function placeOfSecret(reader: StateReader, row: SecretRow): Promise<PlaceOfSecret> {
  const { tables } = reader;
  const { content, redactor } = await reader.open(async (ledger) => {
    const wholePath = (await ledger.vaults.get(fromJson(row.sealed_path))).toString();
    const steps = parseFieldPath(wholePath);
    const object =
      steps.length > 1 ? await readRevision(ledger, lastStoredRevision(tables, row.history)) : undefined;
    return { wholePath, steps, object };
  });
  const { wholePath, steps, object } = content;
  const shown =
    steps.length > 1
      ? printFieldPath(shownPath(steps, object && redactor.value(subjectOfObject(object))))
      : wholePath;
  return {
    address: latestRevision(tables, row.history)?.address ?? '',
    path: redactor.text(shown),
    wholePath,
  };
}
