import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from 'shlex';
import { tempDir } from '../cleanup.js';
import { providerMirrors } from '../tools.js';
import type { Workspace } from '../workspace.js';

export const ECHO_SOURCE = 'example.com/test/echo';

export const ECHO_REQUIREMENT = `terraform {
  required_providers {
    echo = { source = "${ECHO_SOURCE}" }
  }
}
`;

/** Initialises a workspace that uses the echo provider (see main.js). Untapped, it needs TF_DISABLE_PLUGIN_TLS=1. */
export async function initWithEchoProvider(workspace: Workspace, ...flags: string[]): Promise<void> {
  const mirror = tempDir('mirror');
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const directory = join(mirror, ECHO_SOURCE, '1.0.0', platform);
  const command = [process.execPath, fileURLToPath(new URL('main.js', import.meta.url))].map(quote).join(' ');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'terraform-provider-echo_v1.0.0'), `#!/bin/sh\nexec ${command}\n`, {
    mode: 0o755,
  });
  await workspace.init(...[mirror, ...providerMirrors()].map((path) => `-plugin-dir=${path}`), ...flags);
}
