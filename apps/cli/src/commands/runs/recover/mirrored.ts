import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { LedgerClient } from '#client';
import type { RecoveryReport, RunDetail, RunJob } from '#contract';
import { hasCode, LedgerError, messageOf } from '#core';
import { describeLock, isUnitSource, requireDead, type MirroredState, type StandingLock } from '#recorder';
import type { Connection } from '../../../connection.js';
import { inDirectoryOf, type EngineSite } from '../../../editor.js';
import { remark } from '../../../output/terminal.js';

/** With `file`, the results are only there, and the backend still lacks them. */
export type Recovered = RecoveryReport & { readonly file?: string };

/** Previews, asks and recovers. Undefined when the run needs nothing. `check` sees the preview first. */
export type Recover = (check: (preview: RecoveryReport) => void) => Promise<RecoveryReport | undefined>;

interface DeadRun {
  readonly client: LedgerClient;
  readonly run: RunDetail;
  readonly job: RunJob;
  readonly location: string;
}

async function isOwn({ client, run }: DeadRun, lock: StandingLock | undefined): Promise<boolean> {
  const records = lock ? (await client.steps.recording(run.id)).records : [];
  return records.some((record) => record.type === 'LockSeen' && record.id === lock?.id);
}

function unlockAdvice({ job }: DeadRun, { id }: StandingLock): string {
  return id === undefined
    ? 'Wait for its holder.'
    : `Wait for its holder or, if that is dead, run: ${job.engine.name} force-unlock ${id}`;
}

async function throughEngine(
  dead: DeadRun,
  mirrored: MirroredState,
  recover: Recover,
): Promise<Recovered | undefined> {
  const { client, run, location } = dead;
  const { backend } = mirrored;
  const lock = await backend.standingLock();
  const ownsLock = await isOwn(dead, lock);
  const foreign =
    lock && !ownsLock && `${location} has ${describeLock(lock)}, which cannot be shown to be this run's.`;
  const stillOwnsLock = async (): Promise<boolean> =>
    ownsLock && (await backend.standingLock())?.id === lock?.id;
  await mirrored.copy();

  let report = await recover(({ changes }) => {
    if (foreign && changes.length > 0)
      throw new LedgerError('conflict', 'state_locked', foreign, { remedy: unlockAdvice(dead, lock) });
  });
  if (report?.staged) {
    const version = await mirrored.pushStaged(report.staged, stillOwnsLock);
    report = { ...report, staged: undefined, version, status: (await client.runs.get(run.id)).status };
  }
  if (foreign) remark(`${foreign} ${unlockAdvice(dead, lock)}`);
  if (lock?.id === undefined || !(await stillOwnsLock())) return report;
  await backend.forceUnlock(lock.id);
  return { ...(report ?? (await client.runs.previewRecovery(run.id))), unlocks: true };
}

async function intoFile(
  { client, run, job, location }: DeadRun,
  recover: Recover,
): Promise<Recovered | undefined> {
  const again = `run "tfledger recover ${run.id}" in the directory whose backend is ${location}`;
  remark(
    `The state's backend is not reached from here, so only its last copy is seen. To look at the backend and its lock, ${again}.`,
  );
  const report = await recover(() => undefined);
  if (!report?.staged) return report;
  const file = resolve(`recovered-${run.id.slice(0, 8)}.tfstate`);
  await writeFile(file, await client.mirrors.exportStaged(run.state, report.staged), { mode: 0o600 });
  const { serial } = await client.states.get(run.state);
  const { name } = job.engine;
  remark(
    `The backend still lacks these results. They are merged into ${file}, which holds secrets.`,
    `To finish, ${again}. Or do it there by hand:`,
    `  ${name} force-unlock ID    # only if the dead run's lock still stands`,
    `  ${name} state pull    # go on only if it shows ${serial === undefined ? 'no state' : `serial ${serial.toString()}`}, or a later write would be lost`,
    `  ${name} state push ${file}`,
    'The next recorded run then sees that the run is recovered.',
  );
  return { ...report, version: undefined, file };
}

/** Recovers in the given directory or, on the run's own host, in the run's. With `isOptional` the backend may be out of reach. */
export async function recoverMirrored(
  connection: Connection,
  run: RunDetail,
  location: string,
  given: EngineSite & { readonly isOptional?: boolean },
  recover: Recover,
): Promise<Recovered | undefined> {
  const { client } = connection;
  const job = run.jobs.at(-1) as RunJob;
  await requireDead(client, run, remark);
  const dead = { client, run, job, location };
  const isHere = job.host === hostname() && job.directory !== undefined && existsSync(job.directory);
  const lacksBackend = job.terragrunt && isUnitSource(resolve(given.place.chdir ?? given.place.cwd));
  for (const site of [
    ...(lacksBackend ? [] : [given]),
    ...(isHere ? [{ ...given, place: { cwd: job.directory } }] : []),
  ]) {
    const done = await inDirectoryOf(
      connection,
      { state: run.state, location },
      site,
      async (mirrored) => mirrored && { report: await throughEngine(dead, mirrored, recover) },
    ).catch((error: unknown) => {
      if (!given.isOptional || !hasCode(error, 'backend_unreadable', 'init_failed', 'needs_init'))
        throw error;
      remark(messageOf(error));
    });
    if (done) return done.report;
  }
  return intoFile(dead, recover);
}
