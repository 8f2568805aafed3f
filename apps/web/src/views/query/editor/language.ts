import { ifNotIn, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { sql, SQLite } from '@codemirror/lang-sql';
import type { Extension } from '@codemirror/state';
import type { QueryTable } from '#client';

const NOT_CODE = ['String', 'QuotedIdentifier', 'LineComment', 'BlockComment'];

function columnsOf({ columns }: QueryTable): Completion[] {
  return columns.map(({ name, type, description }) => ({
    label: name,
    detail: type,
    info: description,
    boost: 1,
  }));
}

/** The library offers columns only after a dot. These are of the tables that the statement names, or of all. */
function bareColumns(tables: readonly QueryTable[]): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\w.]*/);
    if (!word || word.text.includes('.') || (word.text === '' && !context.explicit)) return null;
    if (context.matchBefore(/\b(from|join)\s+\w*/i)) return null;
    const words = new Set(context.state.doc.toString().toLowerCase().match(/\w+/g));
    const named = tables.filter(({ name }) => words.has(name));
    const columns = (named.length > 0 ? named : tables).flatMap(columnsOf);
    const options = columns.filter(
      ({ label }, index) => columns.findIndex((other) => other.label === label) === index,
    );
    return { from: word.from, options, validFor: /^\w*$/ };
  };
}

/** SQLite's dialect, with completion of keywords, tables and columns. */
export function sqlOver(tables: readonly QueryTable[]): Extension {
  const schema = Object.fromEntries(
    tables.map((table) => [
      table.name,
      {
        self: { label: table.name, detail: 'table', info: table.description, boost: 1 },
        children: columnsOf(table),
      },
    ]),
  );
  return [
    sql({ dialect: SQLite, schema, upperCaseKeywords: true }),
    SQLite.language.data.of({ autocomplete: ifNotIn(NOT_CODE, bareColumns(tables)) }),
  ];
}
