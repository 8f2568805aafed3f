import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { OVERDUE_SECRET_DAYS } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Loaded } from '../../ui/loaded.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { useSecrets } from './queries.js';
import { SecretHeading } from './secret-heading.js';

export function Secrets({ state }: { state: string }): ReactNode {
  const { text, linkWith } = useView();
  const all = text('secrets') === 'all';
  const query = useSecrets(state, { olderThan: all ? undefined : `${OVERDUE_SECRET_DAYS}d` });
  const toggle = (
    <Link className="link" href={linkWith({ secrets: all ? undefined : 'all' })} replace>
      Show {all ? 'only overdue' : 'all'} secrets
    </Link>
  );
  const none = all
    ? 'This state never had a secret.'
    : `No secret is older than ${OVERDUE_SECRET_DAYS} days.`;
  return (
    <Section title={all ? 'Secrets' : 'Overdue secrets'} count={query.data?.length} aside={toggle}>
      <Loaded query={query}>
        {(secrets) => (
          <ShortList items={secrets} none={none}>
            {(secret) => (
              <SecretHeading secret={secret}>
                <ObjectLink state={state} object={secret} />
              </SecretHeading>
            )}
          </ShortList>
        )}
      </Loaded>
    </Section>
  );
}
