import './history.css';
import type { ReactNode } from 'react';
import { RollbackAction } from '../../actions/rollback-action.js';
import { useView } from '../../navigation/use-view.js';
import { Author } from '../../ui/author.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import type { VersionProps } from '../state/at-version.js';
import { causeOf } from './entries.js';
import { RangeHeading, versionsBetween } from './range-heading.js';
import { Timeline } from './timeline.js';
import { VersionDiff } from './version-diff.js';

export function HistoryView({ state, shown, versions, isLatest }: VersionProps): ReactNode {
  const { version, opaque } = shown;
  const previous = versions.findLast((earlier) => earlier.version < version && !earlier.opaque)?.version ?? 0;
  const from = useView().number('from') ?? previous;
  const covered = versionsBetween(versions, from, version);
  const isOwnChange = opaque !== undefined || (from < version && covered.length === 1);
  return (
    <div className="split">
      <Timeline state={state} versions={versions} shown={version} />
      <div className="pane">
        <div className="bar" role="group" aria-label="Comparison">
          {isOwnChange ? (
            <>
              <h2>{causeOf(shown)}</h2>
              <Author state={state} of={shown} />
              {shown.note && <p className="version-note wrap">{shown.note}</p>}
            </>
          ) : (
            <RangeHeading from={from} to={version} covered={covered} />
          )}
          <label className="line push muted">
            Compared with
            <FilterInput
              className="version-input"
              name="from"
              label="Compared with version"
              type="number"
              min={0}
              max={versions.at(-1)?.version}
              placeholder={String(previous)}
            />
          </label>
          {!isLatest && !opaque && <RollbackAction state={state} version={version} />}
        </div>
        {opaque ? (
          <Empty title={`This version cannot be read: ${opaque}`}>
            Get its bytes with <code>tfledger export --at {version}</code>.
          </Empty>
        ) : (
          <VersionDiff state={state} from={from} to={version} />
        )}
      </div>
    </div>
  );
}
