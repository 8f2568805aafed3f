import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';

/** The fields of /proc/self/stat, counted from the one after the program's name. */
const [OWN_GROUP, FOREGROUND_GROUP] = [2, 5];

function withTerminal<T>(use: (descriptor: number) => T): T | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync('/dev/tty', 'r');
    return use(descriptor);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Whether there is a controlling terminal, on which ssh, sudo and credential helpers ask their questions. */
export function hasTerminal(): boolean {
  return withTerminal(() => true) ?? false;
}

/** Linux tells. A job in the background is stopped if it changes the terminal. */
export function isInForeground(): boolean {
  const compare = (): boolean => {
    const status = readFileSync('/proc/self/stat', 'utf8');
    const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
    return fields[OWN_GROUP] === fields[FOREGROUND_GROUP];
  };
  return withTerminal(compare) ?? false;
}

function stty(...settings: string[]): string | undefined {
  return withTerminal((terminal) =>
    spawnSync('stty', settings, { stdio: [terminal, 'pipe', 'ignore'], encoding: 'utf8' }).stdout.trim(),
  );
}

/** Changes the terminal's settings, and returns the way back, which Ctrl-\ takes too. */
export function changeTerminal(...settings: string[]): () => void {
  const before = stty('-g');
  if (!before) return () => undefined;
  const restore = (): void => {
    process.off('SIGQUIT', quit);
    stty(before);
  };
  const quit = (): void => {
    restore();
    process.kill(process.pid, 'SIGQUIT');
  };
  process.on('SIGQUIT', quit);
  stty(...settings);
  return restore;
}
