import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { quote } from 'shlex';
import { describeEachEngine, Ledger, tempDir } from '../support/index.js';
import { providerMirrors } from '../support/tools.js';

const ALIASES = 8;
const MAIN = `
  terraform {
    required_providers {
      time = { source = "hashicorp/time" }
    }
  }
  locals { days = [for day in range(10, 28) : provider::time::rfc3339_parse("2020-01-\${day}T00:00:00Z").day] }
  output "days" { value = local.days }
  ${Array.from(
    { length: ALIASES },
    (_, index) => `
    provider "time" { alias = "a${index}" }
    resource "time_sleep" "s${index}" {
      provider        = time.a${index}
      create_duration = "1s"
    }`,
  ).join('\n')}`;

/** The real provider behind a script which notes, as each process starts, how many are alive. */
function countingMirror(): { mirror: string; takePeak(): number } {
  const [mirror, journal] = [tempDir('mirror'), tempDir('journal')];
  const [pids, counts] = [join(journal, 'pids'), join(journal, 'counts')];
  const script = (real: string) => `#!/bin/sh
    echo $$ >> ${quote(pids)}
    alive=0
    for pid in $(cat ${quote(pids)}); do kill -0 $pid 2>/dev/null && alive=$((alive + 1)); done
    echo $alive >> ${quote(counts)}
    exec ${quote(real)}\n`;
  for (const root of providerMirrors()) {
    for (const file of readdirSync(root, { recursive: true, withFileTypes: true })) {
      if (!file.name.startsWith('terraform-provider-time')) continue;
      const directory = join(mirror, relative(root, file.parentPath));
      mkdirSync(directory, { recursive: true });
      writeFileSync(join(directory, file.name), script(join(file.parentPath, file.name)), { mode: 0o755 });
    }
  }
  const takePeak = () => {
    const peak = Math.max(...readFileSync(counts, 'utf8').trim().split('\n').map(Number));
    for (const path of [pids, counts]) writeFileSync(path, '');
    return peak;
  };
  return { mirror, takePeak };
}

describeEachEngine('provider processes', (engine) => {
  it('are about as many as under the plain engine, with many aliases and function calls', async () => {
    const ledger = await Ledger.start();
    const { mirror, takePeak } = countingMirror();
    const [plain, tapped] = ['plain', 'tapped'].map((name) =>
      ledger.workspace(engine, name, { 'main.tf': MAIN }),
    );
    await Promise.all([plain!, tapped!].map((workspace) => workspace.init(`-plugin-dir=${mirror}`)));

    await plain!.apply();
    const plainPeak = takePeak();
    await ledger.cliIn(tapped!).run(['apply', '-auto-approve']);
    const tappedPeak = takePeak();

    expect(plainPeak).toBeGreaterThan(ALIASES / 2);
    expect(tappedPeak).toBeLessThanOrEqual(Math.max(plainPeak, ALIASES) + 2);
    expect((await tapped!.state()).outputs).toEqual((await plain!.state()).outputs);
  });
});
