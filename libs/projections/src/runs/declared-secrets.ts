import { LedgerError, type InlineRef, type JsonValue, type KeyId } from '#core';
import { curesOf, type DeclaredRule } from '#recording';
import { expandPattern, parseAddress, valueAt } from '#terraform';
import type { ProjectionContext } from '../engine/projection.js';
import { isOutput } from '../objects/entries.js';
import { placementOf, readRevision, type Revision } from '../objects/revisions.js';
import { rememberSecrets } from '../redaction/projection.js';
import { secretsAt } from '../redaction/secret-set.js';

/** Every `write_only` rule that a run of the state ever declared: a value stays secret when its rule is gone. */
export const DECLARED_SECRETS_SCHEMA = `
  CREATE TABLE write_only_rules (state TEXT NOT NULL, print TEXT NOT NULL, sealed TEXT NOT NULL, PRIMARY KEY (state, print)) WITHOUT ROWID;
`;

interface RuledObject {
  readonly type: string;
  readonly address?: string;
}

/** Finds the values that `write_only` rules point at, which nothing else need mark. */
export class DeclaredSecrets {
  private readonly cures: ReturnType<typeof curesOf>;

  constructor(rules: readonly DeclaredRule[]) {
    this.cures = curesOf(rules.map((rule) => ({ ...rule, unordered: [] })));
  }

  /** Undefined for a state without such rules. */
  static async of({ sql, ledger }: ProjectionContext, state: string): Promise<DeclaredSecrets | undefined> {
    const rules: DeclaredRule[] = [];
    for (const sealed of sql.column<string>('SELECT sealed FROM write_only_rules WHERE state = ?', state)) {
      const json = await ledger.vaults.get(JSON.parse(sealed) as InlineRef);
      rules.push(JSON.parse(json.toString()) as DeclaredRule);
    }
    return rules.length > 0 ? new DeclaredSecrets(rules) : undefined;
  }

  selects(object: RuledObject): boolean {
    return this.curesFor(object).length > 0;
  }

  /** Items as `secretsOf` gives them. */
  in(object: RuledObject, attributes: JsonValue): string[] {
    return this.curesFor(object).flatMap((cure) =>
      expandPattern(attributes, cure.path).flatMap((path) => {
        const value = valueAt(attributes, path) ?? null;
        const isPlaceholder = cure.rule === 'write_only' && value === cure.placeholder;
        return isPlaceholder ? [] : secretsAt(object.type, path, value);
      }),
    );
  }

  /** A recorded address that does not parse must not stop the projections; its type still counts. */
  private curesFor(object: RuledObject): ReturnType<typeof this.cures> {
    try {
      return this.cures(object);
    } catch (error) {
      if (error instanceof LedgerError) return this.cures({ type: object.type });
      throw error;
    }
  }
}

export function ruledObject(address: string): RuledObject {
  return { type: parseAddress(address).type, address };
}

/** Keeps the rules that are new, and makes secrets of what they point at in the versions so far. */
export async function declareSecrets(
  context: ProjectionContext,
  state: string,
  key: KeyId,
  rules: readonly DeclaredRule[],
): Promise<void> {
  const { sql, ledger, breathe } = context;
  const vault = await ledger.vaults.forReading(key);
  const fresh = rules.filter((rule) => {
    if (rule.writeOnly.length === 0) return false;
    const json = Buffer.from(JSON.stringify(rule));
    const row = [state, vault.fingerprint(json), JSON.stringify(vault.seal(json))];
    return sql.run('INSERT OR IGNORE INTO write_only_rules VALUES (?, ?, ?)', ...row).changes > 0;
  });
  if (fresh.length === 0) return;

  const declared = new DeclaredSecrets(fresh);
  const secrets = new Set<string>();
  for (const revision of sql.all<Revision>('SELECT * FROM revisions WHERE state = ?', state)) {
    await breathe();
    if (isOutput(placementOf(revision))) continue;
    const object = ruledObject(revision.address);
    if (!declared.selects(object)) continue;
    const stored = await readRevision(ledger.vaults, revision);
    for (const secret of declared.in(object, stored?.attributes ?? null)) secrets.add(secret);
  }
  await rememberSecrets(context, state, key, secrets);
}
