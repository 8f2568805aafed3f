import type { ReactNode } from 'react';
import { usePaged } from '../../data/use-paged.js';
import { objectLink } from '../../navigation/links.js';
import { Empty } from '../../ui/empty.js';
import { objectName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectCard } from '../../ui/object-card.js';
import { VirtualList } from '../../ui/virtual-list.js';

export function VersionDiff({ state, from, to }: { state: string; from: number; to: number }): ReactNode {
  const { query, loadMore } = usePaged(
    [state, 'diff', from, to],
    (client) => client.resources.diff(state, { from: String(from), to: String(to) }),
    { fixed: true },
  );
  return (
    <Loaded query={query}>
      {(objects) =>
        objects.length === 0 ? (
          <Empty title={`No object differs from version ${from}`}>
            Compare with another version, or move the slider.
          </Empty>
        ) : (
          <VirtualList
            key={`${from}-${to}`}
            label="Differences"
            items={objects}
            itemHeight={160}
            onEnd={loadMore}
          >
            {(object) => (
              <ObjectCard
                action={object.action}
                name={objectName(object)}
                href={objectLink(state, object, object.action === 'removed' ? from : to)}
                changes={object.changes}
              />
            )}
          </VirtualList>
        )
      }
    </Loaded>
  );
}
