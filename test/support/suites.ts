import { findTool } from './tools.js';
import { type Engine, ENGINES } from './workspace.js';

/** A `describe` that is skipped when one of the programs is missing. */
export function describeWithTools(programs: string[], title: string, suite: () => void): void {
  (programs.every((program) => findTool(program)) ? describe : describe.skip)(title, suite);
}

/** For a program that only the system's packages have, so that the tests cannot install it. Under CI=true its absence is a failure. */
export function describeWithPackage(
  name: string,
  programs: string[],
  title: string,
  suite: () => void,
): void {
  if (!findTool(name)) {
    const message = `"${title}" needs ${name} on PATH. On Debian: apt-get install ${name}`;
    if (process.env.CI === 'true') throw new Error(`CI=true, so no test may be skipped. ${message}`);
    process.stderr.write(`\nSKIPPED: ${message}\n`);
  }
  describeWithTools([name, ...programs], title, suite);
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
