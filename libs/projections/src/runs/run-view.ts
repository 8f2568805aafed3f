import type { RevealQuery } from '#contract';
import type { JsonValue, Principal, Recorded } from '#core';
import type { RunEvent } from '#domain';
import type { LoadedRun } from '#ledger';
import type { CallStarted, Diagnostic, RecordedValue, RunRecord } from '#recording';
import type { Plan } from '#terraform';
import type { ReadModels } from '../read-models.js';
import type { Lens } from '../redaction/redactor.js';
import { fieldPathOf, PlanMarks, subjectOfValue, withUnknown } from './recorded-values.js';

/** A run's contents, and the only way in which its values reach a caller. */
export class RunView {
  private readonly marks: PlanMarks;

  private constructor(
    readonly events: readonly Recorded<RunEvent>[],
    readonly records: readonly RunRecord[],
    readonly plan: Plan | undefined,
    readonly lens: Lens,
    private readonly revealed: boolean,
  ) {
    this.marks = PlanMarks.of(plan);
  }

  static async open(
    models: ReadModels,
    caller: Principal,
    run: LoadedRun,
    query: RevealQuery = {},
  ): Promise<RunView> {
    const { runs } = models.ledger;
    const { events, records } = await runs.history(run);
    const json = run.head.artifacts['plan-json'];
    const plan = json && (await runs.plan(json));
    // Only now: the secrets must cover everything that was just read.
    await models.current();
    const lens = await models.lens({ caller, state: run.head.state }, query, { via: 'reveal', run: run.id });
    return new RunView(events, records, plan, lens, query.reveal === true);
  }

  /** Only a plan says which variables are secret. */
  get knowsVariables(): boolean {
    return this.revealed || this.plan !== undefined;
  }

  /** Only a complete plan marks every value that was made from a secret. */
  get knowsValues(): boolean {
    return this.revealed || this.plan?.errored === false;
  }

  value(
    call: Pick<CallStarted, 'address' | 'resourceType'>,
    recorded: RecordedValue | undefined,
  ): JsonValue | undefined {
    if (!recorded || !this.knowsValues) return undefined;
    const shown = this.lens.value(subjectOfValue(call.resourceType, recorded, this.marks.on(call)));
    return withUnknown(shown, (recorded.unknown ?? []).map(fieldPathOf));
  }

  text(text: string | undefined): string | undefined {
    return text === undefined ? undefined : this.lens.text(text);
  }

  diagnostic({ severity, summary, detail, address }: Diagnostic): Diagnostic {
    return { severity, summary: this.lens.text(summary), detail: this.text(detail), address };
  }
}
