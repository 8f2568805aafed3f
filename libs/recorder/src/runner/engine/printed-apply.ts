import { stripVTControlCharacters } from 'node:util';
import { isObjectChange, type Diagnostic } from '#recording';
import type { ApplyOutput, ApplyOutputSettings } from './apply-output.js';
import type { Report } from './messages.js';
import { WARNING_START } from './printed-diagnostics.js';
import { readProgressLine, type ProgressLine } from './progress-lines.js';

export interface PrintedApplySettings extends ApplyOutputSettings {
  /** Those of the plan. A line about any other is not the engine's. */
  readonly addresses: ReadonlySet<string>;
  /** The objects that the plan changes, with a replacement as two. */
  readonly steps: number;
  /** For `-concise`, under which the engine would print none of the lines that we need. */
  readonly hidesProgress: boolean;
}

const SUMMARY = /Apply complete! Resources: .*?(\d+ destroyed)[\w ,]*\./;
const ABANDONED = /^Two interrupts received/;
const NOTICE = /^(Acquiring state lock|Releasing state lock|Interrupt received|Stopping operation|Action )/;
const ACTION_EDGE = /^Action (started|complete|failed): /;
const MAX_WARNING_LINES = 1000;

/** An apply that prints for people. Its lines pass as the engine words them. */
export class PrintedApply implements ApplyOutput {
  isComplete = false;
  /** A warning is held until its end, since the plan may have printed the same. */
  private warning: string[] | undefined;
  /** The changes that have started and not ended, each with its last report. */
  private readonly open = new Map<string, Report>();
  private readonly provisioning = new Map<string, Report>();
  /** A backend's warning comes before all else, and without colours a blank line goes with it. */
  private leadingBlank: 'none yet' | 'held' | 'past' = 'none yet';
  private isAbandoned = false;
  private runningActions = 0;
  private done = 0;

  constructor(private readonly settings: PrintedApplySettings) {}

  readonly addLine = (line: string): void => {
    const { addresses, destroying } = this.settings;
    // The outputs follow, whose values may look like anything. `destroy` prints none.
    if (this.isComplete) return destroying ? undefined : this.print(line);
    const text = stripVTControlCharacters(line);
    const found = readProgressLine(text);
    const progress = found?.report && !addresses.has(found.report.address) ? {} : found;
    // A paragraph of a warning may begin as a line about an object does, but not as a report.
    if (progress && (progress.report || !this.warning || this.endsKnownWarning(text)))
      return this.showProgress(line, progress);
    if (text === '' && this.leadingBlank === 'none yet') return void (this.leadingBlank = 'held');

    const edge = ACTION_EDGE.exec(text)?.[1];
    if (edge) this.runningActions = Math.max(0, this.runningActions + (edge === 'started' ? 1 : -1));
    // The engine prints an action's output as it is.
    if (this.runningActions > 0 && !edge && !ABANDONED.test(text)) return this.print(line);

    this.isComplete = text.startsWith('Apply') && SUMMARY.test(text);
    this.isAbandoned ||= ABANDONED.test(text);
    if (this.isComplete || NOTICE.test(text) || WARNING_START.test(text)) this.endWarning();
    if (WARNING_START.test(text)) this.warning = [];
    if (this.leadingBlank === 'none yet') this.leadingBlank = 'past';
    if (this.warning && this.warning.length < MAX_WARNING_LINES) this.warning.push(line);
    else if (!this.isComplete || !destroying) this.print(line);
    else this.print(line.replace(SUMMARY, 'Destroy complete! Resources: $1.'));
    if (text === '╵' || this.warning?.length === MAX_WARNING_LINES) this.endWarning();
  };

  /** The engine prints no line for a change that fails. But it prints errors only when every change has ended. */
  end(): void {
    const { onReport, printed } = this.settings;
    this.endWarning();
    const errors = printed.diagnostics.filter(({ severity }) => severity === 'error');
    if (errors.length === 0 || this.isAbandoned) return;
    for (const { address, action } of this.open.values()) {
      const provisioner = this.provisioning.get(address);
      const isOwn = (error: Diagnostic): boolean =>
        error.address === address && error.summary.endsWith(' provisioner error');
      // Until a provisioner has ended well, a create has nothing else left that could fail.
      if (provisioner && (action === 'create' || errors.some(isOwn)))
        onReport({ ...provisioner, event: 'provision_errored' });
      onReport({ type: 'EngineReported', event: 'apply_errored', address, action });
    }
  }

  private showProgress(line: string, { report }: ProgressLine): void {
    const { onReport, hidesProgress, steps } = this.settings;
    this.endWarning();
    if (report) {
      this.follow(report);
      onReport(report);
    }
    const isStep = report?.event === 'apply_complete' && isObjectChange(report.action);
    if (!hidesProgress) this.print(isStep ? `${line} (${++this.done}/${steps})` : line);
  }

  private follow(report: Report): void {
    const { event, address, action } = report;
    if (event === 'provision_start') this.provisioning.set(address, report);
    else this.provisioning.delete(address);
    if (event === 'apply_start') this.open.set(`${action} ${address}`, report);
    if (event === 'apply_complete') this.open.delete(`${action} ${address}`);
  }

  /** Without colours nothing marks a warning's end, but the plan has shown how far one of its own goes. */
  private endsKnownWarning(next: string): boolean {
    const { plan } = this.settings;
    return plan !== undefined && plan.hasWarned(this.heldWarning()) && !plan.hasWarned(next);
  }

  private heldWarning(): string {
    return stripVTControlCharacters(this.warning?.join('\n') ?? '').trim();
  }

  private endWarning(): void {
    const lines = this.warning;
    if (!lines) return;
    const text = this.heldWarning();
    this.warning = undefined;
    this.settings.printed.addWarning(text);
    if (!this.settings.plan?.hasWarned(text)) for (const line of lines) this.print(line);
    this.leadingBlank = 'past';
  }

  private print(line: string): void {
    this.settings.terminal.out(`${this.leadingBlank === 'held' ? '\n' : ''}${line}\n`);
    this.leadingBlank = 'past';
  }
}
