import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { serveOnLoopback, tempDir } from '../../../test/support/index.js';
import { backupCommand } from './commands/admin/backup.js';
import { tokenCommand } from './commands/admin/token.js';
import { orphansCommand } from './commands/edit/orphans.js';
import { versionsCommand } from './commands/history/versions.js';
import { resumeCommand } from './commands/runs/resume.js';

let requests: string[];
let stderr: string;

const run = (command: Command, ...words: string[]) =>
  command.exitOverride().parseAsync(words, { from: 'user' });

beforeEach(async () => {
  [requests, stderr] = [[], ''];
  const { url } = await serveOnLoopback((request, response) => {
    requests.push(request.url!);
    response.writeHead(404).end();
  });
  jest.replaceProperty(process, 'env', { TFLEDGER_URL: url, TFLEDGER_TOKEN: 'token' });
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((stderr += String(text))));
});
afterEach(() => jest.restoreAllMocks());

describe('-chdir', () => {
  it.each([versionsCommand, tokenCommand])('is refused with a reason and a remedy (%p)', async (create) => {
    await expect(run(create(), '-chdir=inner')).rejects.toMatchObject({ exitCode: 1 });
    expect(stderr).toMatch(/only for the commands that run the engine[^]*--state/);
  });

  it('is not mentioned for another unknown option', async () => {
    await expect(run(versionsCommand(), '--colour')).rejects.toMatchObject({ exitCode: 1 });
    expect(stderr).not.toContain('chdir');
  });

  it('may stand before the run that is resumed', async () => {
    await expect(run(resumeCommand(), `-chdir=${tempDir()}`, '-var', 'a=b', 'abcd')).rejects.toBeDefined();
    expect(requests).toEqual(['/api/v1/runs/abcd']);
    await expect(run(resumeCommand(), `-chdir=${tempDir()}`)).rejects.toThrow(/No run is named/);
  });
});

it("does not warn of TFLEDGER_STATE when a subcommand's --state overrides it", async () => {
  const directory = tempDir();
  writeFileSync(join(directory, 'tfledger.yaml'), 'state: in-file');
  process.env.TFLEDGER_STATE = 'in-variable';
  const words = ['remove', '--state', 'given', '--', `-chdir=${directory}`];
  await expect(run(orphansCommand(), ...words)).rejects.toBeDefined();
  expect([requests, stderr]).toEqual([['/api/v1/states/given'], '']);
});

it('never puts a backup in the place of what is not a file', async () => {
  await expect(run(backupCommand(), tempDir(), '--yes')).rejects.toMatchObject({ code: 'cannot_write' });
  expect(requests).toEqual([]);
});
