import type { Command } from 'commander';
import { engineCommand } from '../../engine-command.js';

export function applyCommand(): Command {
  return engineCommand('apply', 'plan and apply, or apply a saved plan, recording every provider call');
}
