import type { Command } from 'commander';
import { editCommand, setTaint, type TaintOptions } from './taint.js';

export function untaintCommand(): Command {
  return editCommand('untaint', 'keep objects that are marked to be replaced').action(
    (target: string[], options: TaintOptions) => setTaint('untaint', target, options),
  );
}
