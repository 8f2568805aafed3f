import type { Command } from 'commander';
import { engineCommand } from '../../engine-command.js';

export function destroyCommand(): Command {
  return engineCommand('destroy', 'destroy everything in the state, recording every provider call');
}
