import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LedgerError, messageOf } from '#core';
import {
  actionsOf,
  declaresEphemeralValues,
  objectName,
  parseProviderAddress,
  PlanFile,
  withProviderArgument,
  type Plan,
  type ProviderArgument,
} from '#terraform';
import type { ExpectedChange } from '../tap/attribution/apply-attribution.js';
import type { Interceptor } from '../tap/call.js';
import type { Janitor } from '../tap/janitor.js';
import { trimSchemas } from '../tap/trim-schemas.js';
import { ownCredential } from './directory/backend.js';
import type { RunSettings } from './settings.js';

function withoutCredential(plan: PlanFile, { cloud }: RunSettings): Buffer | undefined {
  const { type, config } = plan.backend;
  if (!ownCredential({ type, config })) return undefined;
  // The environment can say where an http backend is, but not which workspace is meant.
  return cloud ? plan.withBackend({ type, config: { ...config, token: null } }) : plan.withoutBackend();
}

/** A plan file. Of one that OpenTofu has encrypted, only the engine can tell us anything. */
export class SavedPlan {
  readonly sha256: string;
  readonly contents: PlanFile | undefined;
  private usesEphemeralValues: boolean | undefined;

  private constructor(readonly bytes: Buffer) {
    this.sha256 = createHash('sha256').update(bytes).digest('hex');
    this.contents =
      bytes.includes('"encrypted_data"') && !PlanFile.isReadable(bytes) ? undefined : PlanFile.open(bytes);
  }

  static async read(path: string): Promise<SavedPlan> {
    const bytes = await readFile(path).catch((error: unknown) => {
      throw new LedgerError('invalid', 'bad_plan', `The plan cannot be read: ${messageOf(error)}`, {
        remedy:
          'Give the file that "tfledger plan -out" wrote. To work in another directory, use -chdir=DIR.',
      });
    });
    return new SavedPlan(bytes);
  }

  /** The bytes that were read, where nothing else can change them, and without a password of their own for the ledger. */
  copyFor(
    { janitor, settings }: { readonly janitor: Janitor; readonly settings: RunSettings },
    typed: readonly ProviderArgument[] = [],
  ): string {
    const path = join(janitor.directory, 'approved');
    const root = typed.length > 0 ? this.contents?.modules.get('') : undefined;
    const edited =
      root && this.contents?.withModules(new Map([['', typed.reduce(withProviderArgument, root)]]));
    const plan = edited ?? this.contents;
    const own = plan && !settings.mirror && withoutCredential(plan, settings);
    writeFileSync(path, own || (edited?.toBytes() ?? this.bytes));
    return path;
  }

  get mayUseEphemeralValues(): boolean {
    const files = [...(this.contents?.modules.values() ?? [])].flatMap((module) => [...module]);
    return (this.usesEphemeralValues ??=
      !this.contents || files.some(([name, text]) => declaresEphemeralValues(name, text)));
  }

  /** For an engine command that works from this plan alone. */
  get schemaTrimming(): Interceptor[] {
    return this.contents ? [trimSchemas(this.contents.possibleTypes)] : [];
  }

  /** The changes that the apply will make, for the tap to recognise. */
  expectedChanges(plan: Plan): ExpectedChange[] {
    const providers = new Map(this.contents?.changes.map((change) => [objectName(change), change.provider]));
    return plan.changes
      .filter(({ action }) => action !== 'no-op')
      .map((change) => {
        const provider = parseProviderAddress(providers.get(objectName(change)) ?? '');
        const { address, deposed, type, before, after } = change;
        const alias = provider?.alias && provider.alias + provider.instance;
        return {
          address,
          deposed,
          type,
          attributes: before,
          planned: after,
          actions: actionsOf(change),
          alias,
        };
      });
  }
}
