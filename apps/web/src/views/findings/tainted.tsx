import type { ReactNode } from 'react';
import { Loaded } from '../../ui/loaded.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { useObjects } from '../resources/use-objects.js';

export function Tainted({ state, version }: { state: string; version: number }): ReactNode {
  const query = useObjects(state, version);
  const marked = query.data?.filter(({ tainted, deposed }) => tainted || deposed !== undefined);
  return (
    <Section title="Tainted and deposed" count={marked?.length}>
      <Loaded query={query}>
        {() => (
          <ShortList items={marked ?? []} none="No object is waiting to be replaced or destroyed.">
            {(object) => (
              <div className="flow">
                <ObjectLink state={state} object={object} />
                <span className="muted">The next apply {object.deposed ? 'destroys' : 'replaces'} it</span>
              </div>
            )}
          </ShortList>
        )}
      </Loaded>
    </Section>
  );
}
