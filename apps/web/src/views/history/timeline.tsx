import { useMemo, type ReactNode } from 'react';
import type { VersionSummary } from '#client';
import { useRecentRuns } from '../../data/queries.js';
import { runLink } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import { Actors } from '../../ui/actors.js';
import { Age } from '../../ui/age.js';
import { Badge } from '../../ui/badge.js';
import { ChangeCounts } from '../../ui/change-counts.js';
import { counted } from '../../ui/format.js';
import { RowList } from '../../ui/row-list.js';
import { RunStatus } from '../../ui/run-status.js';
import { writerOf } from '../../ui/written.js';
import { causeOf, timelineOf, type Entry } from './entries.js';

interface Props {
  state: string;
  versions: readonly VersionSummary[];
  shown: number;
}

function row(entry: Entry): ReactNode {
  if (!entry.version) {
    const { command, startedAt } = entry.run;
    return (
      <>
        <span className="rail run" />
        <span className="flow timeline-entry">
          <strong>{command}</strong>
          <RunStatus run={entry.run} />
          <Age time={startedAt} />
          <span className="timeline-actor muted">
            <Actors run={entry.run} />
          </span>
        </span>
      </>
    );
  }
  const { version, inRun } = entry;
  const remark = version.outputChanges ? counted(version.outputChanges, 'output') : version.opaque;
  return (
    <>
      <span className={inRun ? 'rail' : 'rail edit'} />
      <span className="flow timeline-entry">
        <code className="link">v{version.version}</code>
        {!inRun && <strong>{causeOf(version).toLowerCase()}</strong>}
        <ChangeCounts counts={version.changes} />
        {version.unapproved && <Badge tone="bad">unapproved</Badge>}
        {remark && <span className="muted">{remark}</span>}
        {!inRun && (
          <Age time={version.time} verb={version.copied?.timeKnown === false ? 'found' : undefined} />
        )}
        {!inRun && <span className="timeline-actor muted">{writerOf(version)}</span>}
      </span>
    </>
  );
}

export function Timeline({ state, versions, shown }: Props): ReactNode {
  const { linkWith } = useView();
  const { data: runs } = useRecentRuns(state);
  const entries = useMemo(() => timelineOf(versions, runs ?? []), [versions, runs]);
  return (
    <RowList
      label="Timeline"
      items={entries}
      itemHeight={42}
      linkOf={(entry) =>
        entry.version
          ? linkWith({ at: entry.version.version, from: undefined })
          : runLink(state, entry.run.id)
      }
      isCurrent={(entry) => entry.version?.version === shown}
    >
      {row}
    </RowList>
  );
}
