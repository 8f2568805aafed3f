import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '#core';

/** How the CLI finds a server on its own machine. A crash leaves it behind, so check `instance` against /healthz. */
export interface ServerNotice {
  readonly url: string;
  readonly instance: string;
}

function noticePath(dataDirectory: string): string {
  return join(dataDirectory, 'server.json');
}

export function readServerNotice(dataDirectory: string): ServerNotice | undefined {
  return orUndefined(() => JSON.parse(readFileSync(noticePath(dataDirectory), 'utf8')) as ServerNotice);
}

/** Returns a function that takes the notice down, unless another server has replaced it. */
export function postServerNotice(dataDirectory: string, { url, instance }: ServerNotice): () => void {
  writeFileSync(noticePath(dataDirectory), JSON.stringify({ url, instance }));
  return () => {
    if (readServerNotice(dataDirectory)?.instance === instance) rmSync(noticePath(dataDirectory));
  };
}
