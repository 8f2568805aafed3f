import type { Recorded } from '#core';
import type { CallStarted, Diagnostic, RecordedValue, RunRecord } from '#recording';
import {
  reshaped,
  type Opened,
  type Reader,
  type Redactor,
  type ShownValue,
  type StateReader,
} from '#redaction';
import { fieldPathOf, type Plan } from '#terraform';
import type { RunEvent } from './domain/events.js';
import { runStatus } from './domain/head.js';
import { findRecordedRun } from './list-runs.js';
import { redactorOfRun } from './proposals/run-secrets.js';
import { PlanMarks, subjectOfValue, withUnknown } from './recorded-values.js';
import { runsOf, type LoadedRun, type RunHistory } from './run-streams.js';

/** A run's contents, and the only way in which its values reach a caller. */
export class RunView {
  private readonly marks: PlanMarks;

  readonly events: readonly Recorded<RunEvent>[];
  readonly records: readonly RunRecord[];
  readonly plan: Plan | undefined;
  readonly redactor: Redactor;

  private constructor(
    readonly run: LoadedRun,
    readonly reader: StateReader,
    { content, redactor }: Opened<RunHistory & { readonly plan?: Plan }>,
    readonly revealed: boolean,
  ) {
    ({ events: this.events, records: this.records, plan: this.plan } = content);
    this.redactor = redactor;
    this.marks = PlanMarks.of(content.plan);
  }

  /** Takes a run, or its id or the start of it. */
  static async open(from: Reader, named: LoadedRun | string): Promise<RunView> {
    const run = typeof named === 'string' ? await findRecordedRun(from, named) : named;
    const reader = from.on(run.state);
    const read = { via: 'reveal', run: run.id };
    const opened = await reader.openLatest(async (ledger) => {
      const runs = runsOf(ledger);
      const json = run.head.artifacts['plan-json'];
      return { ...(await runs.history(run)), plan: json && (await runs.plan(json)) };
    }, read);
    const revealed = await reader.reveals(read);
    const redactor = revealed ? opened.redactor : await redactorOfRun(reader, run, opened.content);
    return new RunView(run, reader, { content: opened.content, redactor }, revealed);
  }

  get isLive(): boolean {
    return runStatus(this.run.head, this.reader.now) === 'running';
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
  ): ShownValue | undefined {
    if (!recorded || !this.knowsValues) return undefined;
    const shown = this.redactor.value(subjectOfValue(call.resourceType, recorded, this.marks.on(call)));
    return reshaped(shown, (value) => withUnknown(value, (recorded.unknown ?? []).map(fieldPathOf)));
  }

  text(text: string | undefined): string | undefined {
    return text === undefined ? undefined : this.redactor.text(text);
  }

  diagnostic({ severity, summary, detail, address, location }: Diagnostic): Diagnostic {
    return {
      severity,
      summary: this.redactor.text(summary),
      detail: this.text(detail),
      // These are read from what the engine printed, of which a provider writes a part.
      address: this.text(address),
      location: location && {
        file: this.redactor.text(location.file),
        line: location.line,
        block: this.text(location.block),
      },
    };
  }
}
