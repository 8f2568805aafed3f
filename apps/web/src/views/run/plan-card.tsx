import type { ReactNode } from 'react';
import { isJsonObject, type FieldContext } from '#client';
import { ActionSign } from '../../ui/action-sign.js';
import { FieldChanges } from '../../ui/field-changes.js';
import { Value } from '../../ui/value.js';
import type { PlanCard as Card } from './plan-cards.js';

/** More than this would bury the change itself. */
const MAX_OPEN_VALUES = 12;

function beside({ path, former, values }: FieldContext): ReactNode {
  const entries = isJsonObject(values) ? Object.entries(values) : [];
  return (
    <details open={entries.length <= MAX_OPEN_VALUES}>
      <summary className="muted">
        {path ? (
          <>
            Also in {former && 'what was '}
            <code className="wrap">{path}</code>
          </>
        ) : (
          'Other attributes'
        )}
      </summary>
      <div className="flow">
        {entries.map(([name, value]) => (
          <span key={name}>
            <code className="wrap muted">{name} = </code>
            <Value value={value} />
          </span>
        ))}
      </div>
    </details>
  );
}

export function PlanCard({ card }: { card: Card }): ReactNode {
  const { action, name, remarks, fields, unknown, context } = card;
  const alone = fields.filter((_field, index) => !context.some((block) => block.fields.includes(index)));
  const fresh = unknown.filter(({ before }) => before === undefined);
  const replaced = unknown.filter(({ before }) => before !== undefined);
  return (
    <div className="card object-card plan-card">
      <div className="line">
        <span className="line">
          <ActionSign action={action} />
          <code className="wrap">{name}</code>
        </span>
        <span className="muted wrap">{remarks.join(' · ')}</span>
      </div>
      {alone.length > 0 && <FieldChanges changes={alone} />}
      {context.map((block, key) => (
        <div key={key} className="plan-block">
          <FieldChanges changes={block.fields.flatMap((index) => fields[index] ?? [])} />
          {beside(block)}
        </div>
      ))}
      {replaced.length > 0 && (
        <>
          <p className="muted">Known after apply, in place of:</p>
          <FieldChanges changes={replaced} />
        </>
      )}
      {fresh.length > 0 && (
        <p className="muted">
          Known after apply: <code className="wrap">{fresh.map(({ path }) => path).join(', ')}</code>
        </p>
      )}
    </div>
  );
}
