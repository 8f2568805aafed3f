import { styleText } from 'node:util';
import { isObjectChange } from '#api';
import { stringifyJson } from '#core';
import type { Terminal } from '../settings.js';
import type { EngineDiagnostic, EngineMessage } from './messages.js';

export interface ViewOptions {
  readonly colour: boolean;
  readonly destroying: boolean;
  /** Of the whole plan, with a replacement as two. */
  readonly actions: readonly string[];
}

/** What the plan has shown already. */
const HIDDEN = new Set(['version', 'planned_change', 'resource_drift', 'planned_action_invocation']);

function sourceLines({ address, range, snippet }: EngineDiagnostic): string[] {
  const context = snippet?.context ? `, in ${snippet.context}` : '';
  const code = snippet?.code.split('\n') ?? [];
  return [
    ...(address ? [`  with ${address},`] : []),
    ...(range ? [`  on ${range.filename} line ${range.start.line}${context}:`] : []),
    ...code.map((text, index) => `${String((snippet?.start_line ?? 1) + index).padStart(4)}: ${text}`),
    ...(snippet?.values ?? []).map(({ traversal, statement }) => `    │ ${traversal} ${statement}`),
  ];
}

/** Prints an apply's `-json` messages much as the engine would have, with a count of the finished steps. */
export class ApplyView {
  private readonly steps: number;
  private done = 0;

  constructor(
    private readonly terminal: Pick<Terminal, 'out' | 'err'>,
    private readonly options: ViewOptions,
  ) {
    this.steps = options.actions.filter(isObjectChange).length;
  }

  show(message: EngineMessage): void {
    const { type, diagnostic, outputs, changes } = message;
    if (diagnostic) return this.showDiagnostic(diagnostic);
    if (outputs) return this.showOutputs(outputs);
    if (changes) {
      const summary = this.options.destroying
        ? `Destroy complete! Resources: ${changes.remove} destroyed.`
        : message['@message'];
      return this.terminal.out(`\n${this.styled('green', summary)}\n`);
    }
    if (HIDDEN.has(type)) return;
    const finished = type === 'apply_complete' && isObjectChange(message.hook?.action);
    const count = finished ? ` (${++this.done}/${this.steps})` : '';
    this.terminal.out(`${message['@message']}${count}\n`);
  }

  private showDiagnostic(diagnostic: EngineDiagnostic): void {
    const isError = diagnostic.severity === 'error';
    const heading = `${isError ? this.styled('red', 'Error:') : this.styled('yellow', 'Warning:')} ${diagnostic.summary}`;
    const text = `\n${[heading, sourceLines(diagnostic).join('\n'), diagnostic.detail].filter(Boolean).join('\n\n')}\n`;
    if (isError) this.terminal.err(text);
    else this.terminal.out(text);
  }

  private showOutputs(outputs: NonNullable<EngineMessage['outputs']>): void {
    const lines = Object.entries(outputs).map(
      ([name, { sensitive, value }]) =>
        `${name} = ${sensitive ? '<sensitive>' : stringifyJson(value, '  ')}\n`,
    );
    if (lines.length > 0) this.terminal.out(`\n${this.styled('green', 'Outputs:')}\n\n${lines.join('')}`);
  }

  private styled(colour: 'red' | 'yellow' | 'green', text: string): string {
    return this.options.colour ? styleText(['bold', colour], text) : text;
  }
}
