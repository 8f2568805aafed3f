import { LedgerError, type JsonValue, type KeyId } from '#core';
import { placementOf, readRevision, revisionsOfState } from '#features/history';
import { isOutput } from '#features/states';
import { fieldRulesOf, type DeclaredRule } from '#recording';
import { rememberSecrets, secretsAt } from '#redaction';
import { fromJson, toJson, type ProjectionContext } from '#store';
import { expandPattern, parseAddress, valueAt } from '#terraform';
import { db } from './tables.js';

interface RuledObject {
  readonly type: string;
  readonly address?: string;
}

/** Finds the values that `write_only` rules point at, which nothing else need mark. */
export class DeclaredSecrets {
  private readonly fieldRules: ReturnType<typeof fieldRulesOf>;

  constructor(rules: readonly DeclaredRule[]) {
    this.fieldRules = fieldRulesOf(rules.map((rule) => ({ ...rule, unordered: [] })));
  }

  /** Undefined for a state without such rules. */
  static async of(
    { tables, ledger }: ProjectionContext,
    state: string,
  ): Promise<DeclaredSecrets | undefined> {
    const rules: DeclaredRule[] = [];
    for (const sealed of tables.column(
      db.selectFrom('write_only_rules').select('sealed').where('state', '=', state),
    ))
      rules.push(await ledger.vaults.getJson<DeclaredRule>(fromJson(sealed)));
    return rules.length > 0 ? new DeclaredSecrets(rules) : undefined;
  }

  selects(object: RuledObject): boolean {
    return this.rulesFor(object).length > 0;
  }

  /** Items as `secretsOf` gives them. */
  in(object: RuledObject, attributes: JsonValue): string[] {
    return this.rulesFor(object).flatMap((entry) =>
      expandPattern(attributes, entry.path).flatMap((path) => {
        const value = valueAt(attributes, path) ?? null;
        const isPlaceholder = entry.rule === 'write_only' && value === entry.placeholder;
        return isPlaceholder ? [] : secretsAt(object.type, path, value);
      }),
    );
  }

  /** A recorded address that does not parse must not stop the projections; its type still counts. */
  private rulesFor(object: RuledObject): ReturnType<typeof this.fieldRules> {
    try {
      return this.fieldRules(object);
    } catch (error) {
      if (error instanceof LedgerError) return this.fieldRules({ type: object.type });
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
  const { tables, ledger, breathe } = context;
  const vault = await ledger.vaults.forReading(key);
  const fresh = rules.filter((rule) => {
    if (rule.writeOnly.length === 0) return false;
    const json = Buffer.from(JSON.stringify(rule));
    const row = { state, print: vault.fingerprint(json), sealed: toJson(vault.seal(json)) };
    return tables.run(db.insertInto('write_only_rules').orIgnore().values(row)).changes > 0;
  });
  if (fresh.length === 0) return;

  const declared = new DeclaredSecrets(fresh);
  const secrets = new Set<string>();
  for (const revision of revisionsOfState(tables, state)) {
    await breathe();
    if (isOutput(placementOf(revision))) continue;
    const object = ruledObject(revision.address);
    if (!declared.selects(object)) continue;
    const stored = await readRevision(ledger, revision);
    for (const secret of declared.in(object, stored?.attributes ?? null)) secrets.add(secret);
  }
  await rememberSecrets(context, state, key, secrets);
}
