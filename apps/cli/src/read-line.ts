const MAX_LINE_LENGTH = 1024 * 1024;

/**
 * Reads an answer as the engine does: input without a newline is no answer, and what follows the line
 * is dropped, so that input meant for one question approves nothing in the next.
 */
export function readLine(signal: AbortSignal): Promise<string | undefined> {
  const input = process.stdin;
  if (signal.aborted || !input.readable) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    let text = '';
    const finish = (line?: string): void => {
      signal.removeEventListener('abort', giveUp);
      // Providers and provisioners read the same input, so nothing more may be taken from it.
      input.off('data', take).off('end', giveUp).off('error', giveUp).pause();
      resolve(line);
    };
    const giveUp = (): void => finish();
    const take = (chunk: string): void => {
      text += chunk;
      if (text.includes('\n')) finish(text.slice(0, text.indexOf('\n')));
      else if (text.length > MAX_LINE_LENGTH) giveUp();
    };
    signal.addEventListener('abort', giveUp);
    input.setEncoding('utf8').on('data', take).on('end', giveUp).on('error', giveUp).resume();
  });
}
