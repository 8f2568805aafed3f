const CHDIR = '-chdir=';
/** The engine heeds these wherever they stand, and then does nothing else. */
const ONLY_INFORMS = /^--?(h|help|v|version)$/;
const RECORDED = ['plan', 'apply', 'destroy'] as const;
const WITHOUT_BACKEND = ['version', 'fmt', 'validate', 'get', 'login', 'logout', 'metadata', 'test'];

/** A command line of the engine's. */
export interface Invocation {
  readonly chdir: string | undefined;
  /** Undefined when the engine would only print help, its version or an error. */
  readonly command: string | undefined;
  /** The words after the command. */
  readonly args: readonly string[];
}

export interface RecordedInvocation extends Invocation {
  readonly command: (typeof RECORDED)[number];
}

export function readInvocation(words: readonly string[]): Invocation {
  const chdir = (words[0]?.startsWith(CHDIR) && words[0].slice(CHDIR.length)) || undefined;
  const [command, ...args] = words.slice(chdir === undefined ? 0 : 1);
  const runsNothing = command?.startsWith('-') || args.some((word) => ONLY_INFORMS.test(word));
  return { chdir, command: runsNothing ? undefined : command, args };
}

export function isRecorded(invocation: Invocation): invocation is RecordedInvocation {
  return RECORDED.some((command) => command === invocation.command);
}

export function usesBackend({ command, args }: Invocation): boolean {
  if (command === 'init') return !args.some((word) => /^--?backend=(0|f|false)$/i.test(word));
  return command !== undefined && !WITHOUT_BACKEND.includes(command);
}
