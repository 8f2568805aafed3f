import type { Readable } from 'node:stream';

const MAX_LINE_LENGTH = 64 * 1024 * 1024;

/**
 * Hands over each line as soon as it has been read. Unlike readline, it cuts a line that never ends.
 * `takeUnfinished` sees a line that has no end yet, as a question has none, and says whether it took it.
 */
export function onLines(
  stream: Readable,
  receive: (line: string) => void,
  takeUnfinished?: (start: string) => boolean,
): void {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = (lines.at(-1)?.length ?? 0) > MAX_LINE_LENGTH ? '' : (lines.pop() ?? '');
    for (const line of lines) receive(line);
    if (rest !== '' && takeUnfinished?.(rest)) rest = '';
  });
  stream.on('end', () => {
    if (rest !== '') receive(rest);
  });
}
