import type { PlanCheck } from '#contract';
import { stringifyJson, type JsonValue } from '#core';
import { shownAttributes } from '#features/history';
import type { StateView } from '#features/query';
import type { Ledger } from '#store';
import { printFieldPath } from '#terraform';
import { CheckText } from '../domain/check-text.js';
import { compareViolations, type Found } from '../domain/violations.js';
import { hiddenFrom } from '../hidden-values.js';
import { cannotRun, runOn, type CheckResult, type CheckRow } from '../run-on.js';
import type { PlannedViews } from './planned-views.js';

const MAX_LISTED = 100;

/** Past these, a violation that no value tried so far has ended counts as certain. */
const MAX_TRIALS = 300;
const MAX_TRIALS_MS = 20_000;

type Verdict = Omit<PlanCheck, 'check' | 'blocking' | 'refuses'>;
type Row = CheckRow & Found;

const asFound = ({ rows }: CheckResult): Row[] => rows.map((row) => ({ ...row, fingerprint: row.rest }));
const addressOf = ({ address = '' }: CheckRow): string => address;
const unmoved = (): undefined => undefined;

/** Runs one check after a plan, and then again with other values in place of the unknown ones. */
class Trial {
  private readonly text: CheckText;

  constructor(
    private readonly ledger: Ledger,
    private readonly views: PlannedViews,
    private readonly sql: string,
    private readonly old: { readonly stored: readonly Row[]; readonly refreshed: readonly Row[] },
  ) {
    this.text = new CheckText(sql);
  }

  async verdict(): Promise<Verdict> {
    const result = await runOn(this.ledger, [this.views.after], this.sql);
    const { started, ended, own } = this.compare(result);
    const unsettled = result.marked.filter((address) => this.views.objects.get(address)?.unknown?.length);
    const { certain, doubtful } = await this.tryOthers(new Set(own.map(addressOf)), unsettled);
    const isOwn = new Set(own);
    const added = started.map((row) => ({
      ...{ address: row.address, row: row.row },
      ...(isOwn.has(row) ? { certain: certain.has(addressOf(row)) } : { certain: true, exists: true }),
    }));
    const rank = ({ certain: isCertain, exists }: PlanCheck['added'][number]): number =>
      exists ? 2 : isCertain ? 0 : 1;
    const unknown = unsettled.flatMap((address) => this.unknownIn(address, doubtful.has(address)));
    const hidden = (await hiddenFrom(this.text, this.views.after, result)).filter(({ address }) =>
      this.views.changed.has(address),
    );
    return {
      ...{ addedCount: added.length, added: added.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_LISTED) },
      ...{ ended, remaining: compareViolations([], this.old.stored, unmoved).started.length - ended },
      ...{ unknownCount: unknown.length, unknown: unknown.slice(0, MAX_LISTED) },
      ...{ hiddenCount: hidden.length, hidden: hidden.slice(0, MAX_LISTED) },
    };
  }

  /** `started` are new to the state. Of those, `own` are not there before the apply either. */
  private compare(result: CheckResult): { started: Row[]; own: Row[]; ended: number } {
    const formerAddress = (address: string): string | undefined =>
      this.views.objects.get(address)?.was?.address;
    const { started, ended } = compareViolations(this.old.stored, asFound(result), formerAddress);
    return {
      started,
      ended: ended.length,
      own: compareViolations(this.old.refreshed, started, unmoved).started,
    };
  }

  /** `certain` violate with every value that was tried. The unknown values of `doubtful` made a difference. */
  private async tryOthers(
    violating: ReadonlySet<string>,
    unsettled: readonly string[],
  ): Promise<Record<'certain' | 'doubtful', Set<string>>> {
    const [certain, doubtful] = [new Set(violating), new Set<string>()];
    const until = performance.now() + MAX_TRIALS_MS;
    for (const [view, filling] of unsettled.length > 0 ? this.trials(certain, unsettled) : []) {
      if (performance.now() > until) break;
      const others = await this.addressesWith(view, filling);
      for (const address of certain) if (others?.has(address) === false) certain.delete(address);
      for (const address of others ?? []) if (!violating.has(address)) doubtful.add(address);
    }
    // If the check names nothing that is unknown, it reads that in another way.
    if (unsettled.every((address) => this.unknownIn(address, false).length === 0))
      for (const address of violating) if (!certain.has(address)) doubtful.add(address);
    return { certain, doubtful };
  }

  /** The check's constants are always tried, and more only while a violation seems certain. */
  private *trials(
    certain: ReadonlySet<string>,
    unsettled: readonly string[],
  ): Generator<[StateView, string]> {
    const { after, unchanged, objects, redactor } = this.views;
    if (certain.size > 0) yield [unchanged, 'null'];
    const compared = [...certain].slice(0, MAX_TRIALS).flatMap((address) => {
      const object = objects.get(address);
      return object ? this.text.comparedIn(shownAttributes(redactor, object)) : [];
    });
    const named = unsettled
      .flatMap((address) => objects.get(address)?.unknown ?? [])
      .filter((path) => this.text.names(path));
    const distinct = (values: JsonValue[]): string[] => [
      ...new Set(values.map((value) => stringifyJson(value))),
    ];
    const always = distinct(this.text.constants);
    const more = distinct([
      ...compared,
      ...this.text.blocksAt(named),
      ...(named.length > 0 ? this.text.lists : []),
    ]);
    for (const [index, filling] of [...always, ...more].slice(0, MAX_TRIALS).entries())
      if (index < always.length || certain.size > 0) yield [after, filling];
  }

  /** Undefined if the check cannot take that value, as when it wants a list. */
  private async addressesWith(view: StateView, filling: string): Promise<Set<string> | undefined> {
    try {
      return new Set(this.compare(await runOn(this.ledger, [view], this.sql, filling)).own.map(addressOf));
    } catch (error) {
      if (cannotRun(error)) return undefined;
      throw error;
    }
  }

  /** The paths that the check names or, if it names none and they matter all the same, every one. */
  private unknownIn(address: string, matters: boolean): PlanCheck['unknown'] {
    const { objects, redactor } = this.views;
    const all = objects.get(address)?.unknown ?? [];
    const named = all.filter((path) => this.text.names(path));
    const paths = (named.length === 0 && matters ? all : named).map((path) =>
      redactor.text(printFieldPath(path)),
    );
    return paths.length > 0 ? [{ address, paths }] : [];
  }
}

export async function judgePlan(ledger: Ledger, views: PlannedViews, sql: string): Promise<Verdict> {
  const stored = asFound(await runOn(ledger, [views.stored], sql));
  const refreshed = asFound(await runOn(ledger, [views.refreshed], sql));
  return new Trial(ledger, views, sql, { stored, refreshed }).verdict();
}
