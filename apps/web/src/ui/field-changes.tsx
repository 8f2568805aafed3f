import { useState, type ReactNode } from 'react';
import type { DiffChange, DriftKind } from '#client';
import { Badge } from './badge.js';
import { Name } from './name.js';
import { Origin } from './origin.js';
import { Value } from './value.js';

const FIRST_ROWS = 12;

export function FieldChanges({
  changes,
}: {
  changes: readonly (DiffChange & { kind?: DriftKind })[];
}): ReactNode {
  const [whole, setWhole] = useState(false);
  const shown = whole ? changes : changes.slice(0, FIRST_ROWS);
  return (
    <table className="changes">
      <tbody>
        {shown.map(({ path, property, before, after, kind, ...origin }, index) => (
          <tr key={index}>
            <th scope="row">
              <Name>{property ? `(${property})` : path}</Name>
              {kind && kind !== 'changed' && (
                <>
                  {' '}
                  <Badge tone="plain">{kind}</Badge>
                </>
              )}
            </th>
            <td>
              {before !== undefined && (
                <del data-tone="bad">
                  <code className="sign">−</code>
                  <Value value={before} />
                </del>
              )}
              {after !== undefined && (
                <ins data-tone="good">
                  <code className="sign">+</code>
                  <Value value={after} />
                </ins>
              )}
              <Origin of={origin} />
            </td>
          </tr>
        ))}
        {shown.length < changes.length && (
          <tr>
            <td colSpan={2}>
              <button type="button" className="button" onClick={() => setWhole(true)}>
                Show all {changes.length} fields
              </button>
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}
