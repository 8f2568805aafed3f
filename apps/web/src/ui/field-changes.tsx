import type { ReactNode } from 'react';
import type { FieldChange } from '#client';
import { Value } from './value.js';

export function FieldChanges({ changes }: { changes: readonly FieldChange[] }): ReactNode {
  return (
    <table className="changes">
      <tbody>
        {changes.map(({ path, property, before, after }, index) => (
          <tr key={index}>
            <th scope="row">
              <code className="wrap">{property ? `(${property})` : path}</code>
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
      </tbody>
    </table>
  );
}
