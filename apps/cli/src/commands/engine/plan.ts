import type { Command } from 'commander';
import { engineCommand } from '../../engine-command.js';

export function planCommand(): Command {
  return engineCommand('plan', "run the engine's plan, and record it");
}
