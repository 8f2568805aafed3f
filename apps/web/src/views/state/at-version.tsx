import type { ComponentType, ReactNode } from 'react';
import type { VersionSummary } from '#client';
import { useVersions } from '../../data/queries.js';
import { useView } from '../../navigation/use-view.js';
import { Badge } from '../../ui/badge.js';
import { Empty } from '../../ui/empty.js';
import { formatTime } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Slider } from '../../ui/slider.js';
import { FindVersion } from './find-version.js';

export interface VersionProps {
  state: string;
  shown: VersionSummary;
  /** Oldest first. */
  versions: readonly VersionSummary[];
  isLatest: boolean;
}

interface Props {
  state: string;
  view: ComponentType<VersionProps>;
  showsOpaque?: boolean;
}

/** A view of one version, under the slider that chooses it. Without `at` it follows the newest. */
export function AtVersion({ state, view: View, showsOpaque }: Props): ReactNode {
  const { text, number, replace } = useView();
  const draw = (versions: VersionSummary[]): ReactNode => {
    const [first, latest] = [versions[0]?.version, versions.at(-1)?.version];
    if (first === undefined || latest === undefined) {
      return (
        <Empty title="Nothing has been written yet">
          Run <code>tfledger apply</code>, or bring a state file with <code>tfledger import</code>.
        </Empty>
      );
    }
    const at = number('at') ?? latest;
    const shown = versions[at - first];
    const position = Math.max(first, Math.min(at, latest));
    const moveTo = (version: number): void =>
      replace({ at: version === latest ? undefined : version, from: undefined });
    return (
      <div className="pane at-version">
        <Slider noun="version" min={first} max={latest} value={position} onChange={moveTo}>
          {(version) => (
            <>
              <strong className="fixed">Version {version}</strong>
              <span className="muted fixed">
                {versions[version - first]?.copied?.timeKnown === false && 'found at '}
                {formatTime(versions[version - first]?.time ?? '')}
              </span>
              {version === latest ? <Badge>latest</Badge> : <Badge tone="warn">past</Badge>}
            </>
          )}
        </Slider>
        {!shown ? (
          <Empty title={`There is no version ${at}`}>Choose one with the slider.</Empty>
        ) : shown.opaque && !showsOpaque ? (
          <Empty title={`This version cannot be read: ${shown.opaque}`}>
            Its bytes are kept. Get them with <code>tfledger export --at {at}</code>, or choose another
            version.
          </Empty>
        ) : (
          <View state={state} shown={shown} versions={versions} isLatest={at === latest} />
        )}
      </div>
    );
  };
  const query = useVersions(state);
  const time = text('time');
  return time ? <FindVersion state={state} time={time} /> : <Loaded query={query}>{draw}</Loaded>;
}
