import type { ReactNode } from 'react';
import type { StateSummary } from '#client';
import { Age } from './age.js';

/** Where a state lives and, if that is elsewhere, how fresh its copy is. */
export function Home({ state: { mirror, migratedFrom, workspace } }: { state: StateSummary }): ReactNode {
  if (!mirror) {
    return (
      <span className="home muted wrap">
        hosted here
        {workspace && (
          <>
            {' '}
            as the workspace <code>{`${workspace.organization}/${workspace.name}`}</code>
            {workspace.tags.length > 0 &&
              ` (${workspace.tags.map(({ key, value }) => (value ? `${key}=${value}` : key)).join(', ')})`}
          </>
        )}
        {migratedFrom && (
          <>
            , migrated from <code>{migratedFrom.location}</code> at v{migratedFrom.version}
          </>
        )}
      </span>
    );
  }
  return (
    <span className="home muted wrap">
      lives at <code>{mirror.location}</code>,{' '}
      {mirror.checkedAt ? (
        <>
          copy checked <Age time={mirror.checkedAt} />
        </>
      ) : (
        'copy never checked'
      )}
    </span>
  );
}
