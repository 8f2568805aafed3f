import { useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { BlameEntry, ResourceDetail } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Author } from '../../ui/author.js';
import { Name } from '../../ui/name.js';
import { Section } from '../../ui/section.js';
import { Value } from '../../ui/value.js';
import { blamedFields } from './blamed-fields.js';

interface Props {
  state: string;
  object: ResourceDetail;
  blame: readonly BlameEntry[];
}

export function Attributes({ state, object, blame }: Props): ReactNode {
  const { text, linkWith } = useView();
  const showsUnset = text('unset') !== undefined;
  const fields = useMemo(() => blamedFields(object, blame), [object, blame]);
  const set = fields.filter(({ value }) => value !== null);
  const toggle = set.length < fields.length && (
    <Link className="link" href={linkWith({ unset: showsUnset ? undefined : 'shown' })} replace>
      {showsUnset ? 'Hide' : 'Show'} {fields.length - set.length} unset
    </Link>
  );
  return (
    <Section title="Attributes" aside={toggle}>
      <div className="card attributes-card">
        <table className="attributes">
          <thead>
            <tr>
              <th>Path</th>
              <th>Value</th>
              <th>Last changed</th>
            </tr>
          </thead>
          <tbody>
            {(showsUnset ? fields : set).map(({ path, value, change }) => (
              <tr key={path}>
                <th scope="row" className="muted">
                  <Name>{path}</Name>
                </th>
                <td>
                  <Value value={value} />
                </td>
                <td>{change && value !== null && <Author state={state} of={change} />}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
