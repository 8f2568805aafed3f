import { styleText } from 'node:util';
import type { PlanRecorded } from '#recording';
import { DEFAULT_WORKSPACE } from '#terraform';
import { WorkingDirectory } from './directory/working-directory.js';
import type { EngineArguments } from './engine/arguments.js';
import type { Job } from './job.js';
import { notify } from './settings.js';

const NO_UNDO = "There is no undo. Only 'yes' will be accepted to confirm.";

export function modeOf(args: EngineArguments): PlanRecorded['mode'] {
  return args.isOn('destroy') ? 'destroy' : args.isOn('refresh-only') ? 'refresh-only' : 'normal';
}

/** In the engine's words, which scripts wait for. */
function questionFor(
  product: string,
  workspace: string,
  args: EngineArguments,
): readonly [string, string, string] {
  if (args.values('invoke').length > 0) {
    return [
      'Would you like to invoke the specified actions?',
      `${product} will invoke the actions described above, and any changes will be written to the state without modifying real infrastructure`,
      NO_UNDO,
    ];
  }
  const named = (words: string): string =>
    workspace === DEFAULT_WORKSPACE ? '' : ` ${words} "${workspace}"`;
  const questions = {
    normal: [
      `Do you want to perform these actions${named('in workspace')}?`,
      `${product} will perform the actions described above.`,
      "Only 'yes' will be accepted to approve.",
    ],
    destroy: [
      `Do you really want to destroy all resources${named('in workspace')}?`,
      `${product} will destroy all your managed infrastructure, as shown above.`,
      NO_UNDO,
    ],
    'refresh-only': [
      `Would you like to update the ${product} state${named('for')} to reflect these detected changes?`,
      `${product} will write these changes to the state without modifying any real infrastructure.`,
      NO_UNDO,
    ],
  } as const;
  return questions[modeOf(args)];
}

/** Asks as the engine does. Only a line that is `yes` approves. */
export async function askForApproval({ settings, engine }: Job, args: EngineArguments): Promise<boolean> {
  const { terminal, stop } = settings;
  const { workspace } = new WorkingDirectory(settings.directory, settings.env);
  const isPlain = args.isOn('no-color');
  const bold = (text: string): string =>
    isPlain ? text : styleText('bold', text, { validateStream: false });
  const [question, ...lines] = questionFor(engine.product, workspace, args);
  const answer = await terminal.ask(
    `\n${bold(question)}\n  ${lines.join('\n  ')}\n\n  ${bold('Enter a value:')} `,
    stop,
  );
  if (answer !== undefined) {
    const isApproved = answer.trimEnd() === 'yes';
    terminal.out(isApproved ? '\n' : `\n${args.isOn('destroy') ? 'Destroy' : 'Apply'} cancelled.\n`);
    return isApproved;
  }
  const error = `Error: error asking for approval: ${stop.aborted ? 'interrupted' : 'EOF'}`;
  terminal.err(isPlain ? `\n${error}\n\n` : `╷\n│ ${bold(error)}\n│ \n│ \n╵\n`);
  if (!stop.aborted)
    notify(
      settings,
      'There was no line to answer with. In a script, add -auto-approve or apply a saved plan.',
    );
  return false;
}
