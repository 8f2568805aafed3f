// What a history takes on disk, beside git and beside a gzipped copy of each version.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { cleanUp, Program, requireTool, tempDir } from '../test/support/index.js';
import { type BenchOptions, type Comparison, describe, MB } from './support/benchmark.js';
import { History } from './workload/history.js';

function directoryBytes(dir: string): number {
  const stats = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) =>
    statSync(join(dir, name)),
  );
  return stats.reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0);
}

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  for (const workload of workloads) {
    const repository = tempDir('git');
    const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
    const git = new Program([requireTool('git'), ...identity], { cwd: repository });
    await git.run(['init']);
    let gzipBytes = 0;
    for (const state of new History(workload.size).take(workload.versions)) {
      const zipping = promisify(gzip)(state);
      writeFileSync(join(repository, 'terraform.tfstate'), state);
      await git.run(['add', '.']);
      await git.run(['commit', '--message', 'Apply']);
      gzipBytes += (await zipping).length;
    }
    await git.run(['gc']);
    const ledger = await histories.serve(workload);
    await ledger.kill('SIGTERM');

    const history = describe(workload);
    yield {
      what: `Data directory, ${history}`,
      unit: 'MB',
      ours: directoryBytes(ledger.dataDir) / MB,
      peerName: 'gzip of each version',
      peer: gzipBytes / MB,
      target: 0.5,
    };
    const backup = join(tempDir('backup'), 'ledger.backup');
    await ledger.localCli.run(['backup', backup]);
    yield {
      what: `Backup file, ${history}`,
      unit: 'MB',
      ours: statSync(backup).size / MB,
      peerName: 'git after gc',
      peer: directoryBytes(join(repository, '.git/objects')) / MB,
      target: 3,
    };
    await cleanUp();
  }
}
