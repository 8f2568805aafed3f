import type { ReactNode } from 'react';
import type { SearchHit } from '#client';
import { ANY_STATE } from '../../data/use-ledger.js';
import { usePaged } from '../../data/use-paged.js';
import { objectLink } from '../../navigation/links.js';
import { Badge } from '../../ui/badge.js';
import { Empty } from '../../ui/empty.js';
import { objectName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Name } from '../../ui/name.js';
import { RowList } from '../../ui/row-list.js';

function row(hit: SearchHit): ReactNode {
  return (
    <>
      <span className="flow">
        <strong className="wrap">{hit.state}</strong>
        <Name>{objectName(hit)}</Name>
        <code className="wrap muted">{hit.path}</code>
      </span>
      <span className="push fixed muted">
        {hit.current ? `since v${hit.firstVersion}` : `v${hit.firstVersion} to v${hit.lastVersion}`}
      </span>
      {hit.current ? <Badge tone="good">current</Badge> : <Badge>past</Badge>}
    </>
  );
}

export function SearchResults({ value }: { value: string }): ReactNode {
  const { query, loadMore } = usePaged([ANY_STATE, 'search', value], (client) =>
    client.resources.search({ value }),
  );
  return (
    <div className="pane ruled">
      <Loaded query={query}>
        {(hits) =>
          hits.length === 0 ? (
            <Empty title="Not found among the values that are shown">
              Hidden values are not searched. Search matches whole values, in the same case.
            </Empty>
          ) : (
            <RowList
              label="Results"
              items={hits}
              itemHeight={32}
              linkOf={(hit) => objectLink(hit.state, hit, hit.current ? undefined : hit.lastVersion)}
              onEnd={loadMore}
            >
              {row}
            </RowList>
          )
        }
      </Loaded>
    </div>
  );
}
