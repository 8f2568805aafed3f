import { findTool } from './tools.js';
import { type Engine, ENGINES } from './workspace.js';

/** A `describe` that is skipped when one of the programs is missing. */
export function describeWithTools(programs: string[], title: string, suite: () => void): void {
  (programs.every((program) => findTool(program)) ? describe : describe.skip)(title, suite);
}

/** One `describe` for Terraform and one for OpenTofu. */
export function describeEachEngine(
  title: string,
  suite: (engine: Engine) => void,
  otherPrograms: string[] = [],
): void {
  for (const engine of ENGINES) {
    describeWithTools([engine, ...otherPrograms], `${title} (${engine})`, () => suite(engine));
  }
}
