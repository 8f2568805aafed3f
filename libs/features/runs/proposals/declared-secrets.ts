import { LedgerError } from '#core';
import {
  fieldRulesOf,
  type DeclaredRule,
  type FieldRule,
  type RuleSubject,
  type RunRecord,
} from '#recording';
import { factsAt, type Fact, type Subject } from '#redaction';
import { fromJson, Ledger, toJson, Vault, type Tables } from '#store';
import { expandPattern, valueAt } from '#terraform';
import { db } from './tables.js';

/** Finds the values that `write_only` rules point at, which nothing else need mark. */
export class DeclaredSecrets {
  private readonly fieldRules: ReturnType<typeof fieldRulesOf>;

  constructor(rules: readonly DeclaredRule[]) {
    this.fieldRules = fieldRulesOf(rules.map((rule) => ({ ...rule, unordered: [] })));
  }

  /** The state's rules, and those among a run's records. */
  static async of(
    tables: Tables,
    { vaults }: Ledger,
    state: string,
    records: readonly RunRecord[] = [],
  ): Promise<DeclaredSecrets> {
    const rules = rulesIn(records);
    for (const sealed of tables.column(
      db.selectFrom('write_only_rules').select('sealed').where('state', '=', state),
    ))
      rules.push(await vaults.getJson<DeclaredRule>(fromJson(sealed)));
    return new DeclaredSecrets(rules);
  }

  selects(object: RuleSubject): boolean {
    return this.rulesFor(object).length > 0;
  }

  factsOf(subject: Subject): Fact[] {
    return this.rulesFor(subject).flatMap((entry) =>
      expandPattern(subject.value, entry.path).flatMap((path) => {
        const value = valueAt(subject.value, path) ?? null;
        const isPlaceholder = entry.rule === 'write_only' && value === entry.placeholder;
        return isPlaceholder ? [] : factsAt(subject, path, value, 'credential');
      }),
    );
  }

  /** A recorded address that does not parse must not stop the projections; its type still counts. */
  private rulesFor({ type, address }: RuleSubject): FieldRule[] {
    try {
      return this.fieldRules({ type, address });
    } catch (error) {
      if (error instanceof LedgerError) return this.fieldRules({ type });
      throw error;
    }
  }
}

function rulesIn(records: readonly RunRecord[]): DeclaredRule[] {
  return records.flatMap((record) => (record.type === 'RulesDeclared' ? record.rules : []));
}

/** Makes the rules among a run's records the state's. Gives those that are new, if there are any. */
export function keepRules(
  tables: Tables,
  vault: Vault,
  state: string,
  records: readonly RunRecord[],
): DeclaredSecrets | undefined {
  const fresh = rulesIn(records).filter((rule) => {
    if (rule.writeOnly.length === 0) return false;
    const json = Buffer.from(JSON.stringify(rule));
    const row = { state, print: vault.fingerprint(json), sealed: toJson(vault.seal(json)) };
    return tables.run(db.insertInto('write_only_rules').orIgnore().values(row)).changes > 0;
  });
  return fresh.length > 0 ? new DeclaredSecrets(fresh) : undefined;
}
