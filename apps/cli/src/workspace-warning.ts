import { resolve } from 'node:path';
import { cloudHostOf, fileUsingWorkspace, WorkingDirectory } from '#recorder';
import { remark } from './output/terminal.js';

/** Where the local and S3 backends keep a workspace's state. */
const OF_A_WORKSPACE = /\/(?:terraform\.tfstate\.d|env:)\/([^/]+)\//;

/** Warns if the imported files, or the configuration in this directory, depend on a workspace's name. */
export function warnOfWorkspaces(paths: readonly string[]): void {
  if (cloudHostOf(process.cwd(), process.env) !== undefined) return;
  const file = fileUsingWorkspace(new WorkingDirectory(process.cwd(), process.env));
  const name = paths.map((path) => OF_A_WORKSPACE.exec(resolve(path))?.[1]).find(Boolean);
  if (file === undefined && name === undefined) return;
  remark(
    `Warning: ${file ? `${file} uses terraform.workspace` : `This state is from the workspace ${name}`}. ` +
      'With the http backend terraform.workspace is always "default", so a plan may destroy or replace the objects of ' +
      'another workspace. Replace each use by a variable that holds the old name.',
  );
}
