import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useView } from '../../navigation/use-view.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/section.js';
import { DriftList } from './drift-list.js';
import { useDrift, useSecrets } from './queries.js';

export function Drift({ state }: { state: string }): ReactNode {
  const { text, linkWith } = useView();
  const all = text('drift') === 'all';
  const query = useDrift(state, { all });
  const { data: unreadable = [] } = useSecrets(state, { undetectable: true });
  const toggle = (
    <Link className="link" href={linkWith({ drift: all ? undefined : 'all' })} replace>
      {all ? 'Hide' : 'Show'} drift that has ended
    </Link>
  );
  const none = (
    <>
      None is known. Every recorded plan looks for it, and so does <code>tfledger drift check</code>.
    </>
  );
  return (
    <Section title="Drift" count={query.data?.length} aside={toggle}>
      <Loaded query={query}>
        {(findings) => <DriftList state={state} findings={findings} none={none} />}
      </Loaded>
      {unreadable.length > 0 && (
        <p className="muted">
          Outside changes are undetectable for {counted(unreadable.length, 'secret')} that cannot be read
          back.
        </p>
      )}
    </Section>
  );
}
