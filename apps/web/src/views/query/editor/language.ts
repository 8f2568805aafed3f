import { ifNotIn, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { sql, SQLDialect, SQLite } from '@codemirror/lang-sql';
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

/** The library's keywords include words that are columns here, such as `state`. */
function dialectFor(tables: readonly QueryTable[]): SQLDialect {
  const names = new Set(tables.flatMap(({ columns }) => columns.map(({ name }) => name)));
  const keywords = SQLite.spec.keywords?.split(' ').filter((word) => !names.has(word));
  return SQLDialect.define({ ...SQLite.spec, keywords: keywords?.join(' ') });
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
  const dialect = dialectFor(tables);
  return [
    sql({ dialect, schema, upperCaseKeywords: true }),
    dialect.language.data.of({ autocomplete: ifNotIn(NOT_CODE, bareColumns(tables)) }),
  ];
}
