import './resources.css';
import type { ReactNode } from 'react';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { objectName } from '../../ui/format.js';
import type { VersionProps } from '../state/at-version.js';
import { ResourceList } from './resource-list.js';
import { ResourcePanel } from './resource-panel.js';

export function ResourcesView({ state, shown: { version }, isLatest }: VersionProps): ReactNode {
  const { text } = useView();
  const address = text('address');
  const selected = address === undefined ? undefined : { address, deposed: text('deposed') };
  return (
    <div className="split">
      <ResourceList state={state} version={version} isLatest={isLatest} selected={selected} />
      <div className="pane">
        {selected ? (
          <ResourcePanel
            key={objectName(selected)}
            state={state}
            version={version}
            isLatest={isLatest}
            object={selected}
          />
        ) : (
          <Empty title="Choose a resource">
            See who set each of its attributes, and what has happened to it.
          </Empty>
        )}
      </div>
    </div>
  );
}
