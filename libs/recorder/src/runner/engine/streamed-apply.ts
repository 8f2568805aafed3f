import type { ApplyOutput, ApplyOutputSettings } from './apply-output.js';
import { readMessage, reportOf, type EngineMessage } from './messages.js';

const SHOWN_BY_PLAN = new Set(['version', 'planned_change', 'planned_action_invocation']);

/** An apply under `-json`. */
export class StreamedApply implements ApplyOutput {
  isComplete = false;

  constructor(private readonly settings: ApplyOutputSettings) {}

  readonly addLine = (line: string): void => {
    const { terminal, onReport, onDiagnostic } = this.settings;
    const message = readMessage(line);
    const report = message && reportOf(message);
    if (report) onReport(report);
    if (message?.diagnostic) onDiagnostic(message.diagnostic);
    this.isComplete ||= message?.changes !== undefined;
    const shown = message ? this.shown(line, message) : line;
    if (shown !== undefined) terminal.out(`${shown}\n`);
  };

  end(): void {
    // Each message has been passed on as it came.
  }

  private shown(line: string, message: EngineMessage): string | undefined {
    const { plan, destroying } = this.settings;
    const { type, changes, diagnostic } = message;
    if (plan && SHOWN_BY_PLAN.has(type)) return undefined;
    if (diagnostic?.severity === 'warning' && plan?.hasWarned(JSON.stringify(diagnostic))) return undefined;
    if (!destroying) return line;
    if (!changes) return type === 'outputs' ? undefined : line;
    return JSON.stringify({
      ...message,
      '@message': `Destroy complete! Resources: ${changes.remove} destroyed.`,
      changes: { ...changes, operation: 'destroy' },
    });
  }
}
