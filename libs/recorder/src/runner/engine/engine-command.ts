import type { Environment } from '#local';
import type { Janitor } from '../../tap/janitor.js';

/** Where the user typed the command, and its `-chdir`. The engine resolves some paths against each. */
export interface Place {
  readonly cwd: string;
  readonly chdir?: string | undefined;
}

/** For a command in which the engine may ask for a value. */
export interface Questions {
  /** Takes a line that has no end, such as the one after which the engine waits. */
  readonly show: (prompt: string) => void;
  /** Shows that line and gives the answer, if there is one. Without this, the engine reads our standard input. */
  readonly answer?: ((prompt: string) => Promise<string | undefined>) | undefined;
}

export interface EngineCommand {
  readonly args: readonly string[];
  readonly place: Place;
  readonly env: Environment;
  readonly janitor: Janitor;
  /** When it aborts the engine is interrupted, once: a second interrupt would make it drop its work. */
  readonly stop: AbortSignal;
  readonly questions?: Questions | undefined;
  readonly onOutput: (line: string) => void;
  readonly onError: (line: string) => void;
}
