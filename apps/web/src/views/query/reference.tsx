import type { ReactNode } from 'react';
import type { QuerySchema, QueryTable } from '#client';
import { counted } from '../../ui/format.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

function table({ name, description, columns }: QueryTable): ReactNode {
  return (
    <details>
      <summary>
        <code>{name}</code> <span className="muted">{description}</span>
      </summary>
      <dl className="columns">
        {columns.map((column) => (
          <div key={column.name}>
            <dt>
              <code>{column.name}</code> <span className="muted">{column.type}</span>
            </dt>
            <dd className="muted">{column.description}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

/** What there is to ask. */
export function Reference({
  schema,
  onExample,
}: {
  schema: QuerySchema;
  onExample: (sql: string) => void;
}): ReactNode {
  const { examples, tables, limits } = schema;
  return (
    <>
      <Section title="Examples">
        <ShortList items={examples}>
          {({ question, sql }) => (
            <button type="button" className="example link" onClick={() => onExample(sql)}>
              {question}
            </button>
          )}
        </ShortList>
      </Section>
      <Section title="Tables">
        <ShortList items={tables}>{table}</ShortList>
      </Section>
      <p className="muted">
        A statement may take {counted(limits.seconds, 'second')} and {limits.memoryMb.toLocaleString('en')}{' '}
        MB, and give {counted(limits.rows, 'row')}.
      </p>
    </>
  );
}
