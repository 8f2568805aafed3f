import type { RunSummary, VersionSummary } from '#client';

export type Entry =
  | { readonly run: RunSummary; readonly version?: undefined }
  | { readonly version: VersionSummary; readonly inRun: boolean };

/** What made a version, as a heading: `Apply`, `Taint`, `Rollback to v3`. */
export function causeOf({ event, operation, rolledBackTo }: VersionSummary): string {
  if (rolledBackTo !== undefined) return `Rollback to v${rolledBackTo}`;
  const cause = operation ?? event.replace(/^State/, '').replace(/\B[A-Z]/g, ' $&');
  return cause.charAt(0).toUpperCase() + cause.slice(1).toLowerCase();
}

/** Newest first. Versions keep their order, each under its run; runs that wrote none fall in by time. */
export function timelineOf(versions: readonly VersionSummary[], runs: readonly RunSummary[]): Entry[] {
  const runOf = new Map(runs.flatMap((run) => run.versions.map((version) => [version, run])));
  const silent = runs.filter((run) => run.versions.length === 0).reverse();
  const entries: Entry[] = [];
  let open: RunSummary | undefined;
  for (const version of versions.toReversed()) {
    const run = runOf.get(version.version);
    if (!run || run !== open) {
      const newer = silent.findLastIndex(({ startedAt }) => startedAt <= version.time) + 1;
      entries.push(
        ...[...silent.splice(newer).reverse(), ...(run ? [run] : [])].map((each) => ({ run: each })),
      );
    }
    open = run;
    entries.push({ version, inRun: run !== undefined });
  }
  return [...entries, ...silent.reverse().map((run) => ({ run }))];
}
