import { useState, type ReactNode } from 'react';
import type { FieldChange } from '#client';
import { Name } from './name.js';
import { Value } from './value.js';

const FIRST_ROWS = 12;

export function FieldChanges({ changes }: { changes: readonly FieldChange[] }): ReactNode {
  const [whole, setWhole] = useState(false);
  const shown = whole ? changes : changes.slice(0, FIRST_ROWS);
  return (
    <table className="changes">
      <tbody>
        {shown.map(({ path, property, before, after }, index) => (
          <tr key={index}>
            <th scope="row">
              <Name>{property ? `(${property})` : path}</Name>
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
