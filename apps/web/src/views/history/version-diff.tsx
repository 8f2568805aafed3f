import type { ReactNode } from 'react';
import type { ObjectDiff } from '#client';
import { usePaged } from '../../data/use-paged.js';
import { objectLink } from '../../navigation/links.js';
import { Empty } from '../../ui/empty.js';
import { objectName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectCard } from '../../ui/object-card.js';
import { VirtualList } from '../../ui/virtual-list.js';

/** Says so on the card too, where the marked field may be among those that are folded away. */
function remarkOn({ action, changes }: ObjectDiff): string {
  const taken = changes.filter(({ outside, sideEffectOf }) => outside ?? sideEffectOf).length;
  if (taken === 0) return action;
  return `${action}, ${taken < changes.length ? 'partly ' : ''}not by this version's writer`;
}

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
          <Empty title={`No object or output differs from version ${from}`}>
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
                remark={remarkOn(object)}
                changes={object.changes}
              />
            )}
          </VirtualList>
        )
      }
    </Loaded>
  );
}
