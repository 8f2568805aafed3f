import type { Diagnostic } from '#recording';
import type { Terminal } from '../settings.js';
import type { Report } from './messages.js';
import type { PlanOutput } from './plan-output.js';
import type { PrintedDiagnostics } from './printed-diagnostics.js';

export interface ApplyOutputSettings {
  readonly terminal: Pick<Terminal, 'out' | 'err'>;
  readonly onReport: (report: Report) => void;
  readonly onDiagnostic: (diagnostic: Diagnostic) => void;
  /** Reads standard error, and takes the warnings that are printed here. */
  readonly printed: PrintedDiagnostics;
  /** Whether the command was `destroy`, which has a summary of its own. */
  readonly destroying: boolean;
  /** Absent when an earlier command made the plan. */
  readonly plan: PlanOutput | undefined;
}

/** Shows an apply's standard output, and tells the recording what it says. */
export interface ApplyOutput {
  readonly addLine: (line: string) => void;
  /** Whether the engine has printed its summary, which it does only after its last write. */
  readonly isComplete: boolean;
  end(): void;
}
