import { didYouMean, LedgerError } from '#core';
import type { SqlFailure } from './protocol.js';

/** The columns of each table. */
export type Vocabulary = ReadonlyMap<string, readonly string[]>;

const SEE_TABLES = 'See the tables and examples with: tfledger query --tables';
const KEYWORDS =
  'SELECT FROM WHERE JOIN LEFT GROUP ORDER HAVING LIMIT UNION DISTINCT LIKE EXISTS BETWEEN'.split(' ');
const TYPOGRAPHIC = /[\u2018-\u201f\u00a0\u202f]/;

/** What people bring from other databases, and from HCL. */
const HABITS: readonly (readonly [word: RegExp, remedy: string])[] = [
  [/^ILIKE$/i, 'Write LIKE, which already ignores the case of ASCII letters.'],
  [/^commit$/i, 'COMMIT is a keyword. The column is commit_id.'],
  [/^::?/, 'Write CAST(x AS TEXT) for x::text.'],
  [/^[[.]/, "To look into a value, write: attributes ->> '$.ingress[0].from_port'"],
  [
    /^\$$/,
    "Put a path in single quotes, as in attributes ->> '$.id', and check that the shell has left them in.",
  ],
  [/^&$/, 'Write AND for &&.'],
  [/^['"]/, 'Check that each quote is closed, and that the shell has left them in.'],
];

function forColumn(name: string, sql: string, vocabulary: Vocabulary): string {
  if (name.includes('string literal')) return "Put text in single quotes, as in type = 'aws_s3_bucket'.";
  const inside = /(?:^|\.)attributes\.(.+)/.exec(name)?.[1];
  if (inside) return `To look into a value, write: attributes ->> '$.${inside}'`;
  const column = name.split('.').at(-1) ?? name;
  const named = [...vocabulary].filter(([table]) => sql.toLowerCase().includes(table));
  const asAttribute = `For an attribute, write attributes ->> '$.${column}'. For text, write '${column}'. ${SEE_TABLES}`;
  const columns = named.flatMap(([, names]) => names);
  return columns.includes(column)
    ? `Check which table has ${column}. ${SEE_TABLES}`
    : didYouMean(column, columns, asAttribute);
}

/** A misspelt keyword is taken for an alias, so SQLite often complains of the word after it. */
function forSyntax(near: string, sql: string): string {
  const habit = HABITS.find(([word]) => word.test(near));
  if (habit) return habit[1];
  const before = /(\w+)\s+$/.exec(sql.slice(0, sql.lastIndexOf(near)).slice(-100))?.[1] ?? '';
  const typed = [near, before]
    .map((word) => word.toUpperCase())
    .filter((word) => word.length > 3 && !KEYWORDS.includes(word));
  return (
    typed.map((word) => didYouMean(word, KEYWORDS, '')).find(Boolean) ??
    `The dialect is SQLite's. ${SEE_TABLES}`
  );
}

function remedyFor({ message, functions = [] }: SqlFailure, sql: string, vocabulary: Vocabulary): string {
  if (TYPOGRAPHIC.test(message))
    return "The text has typographic quotes or spaces, as word processors make. Type them again as ' and plain spaces.";
  const [, kind, name = ''] = /^no such (table|column|function): (.*)/s.exec(message) ?? [];
  if (kind === 'table') {
    const asType = `For the objects of a type, write: FROM resources WHERE type = '${name}'. ${SEE_TABLES}`;
    return didYouMean(name.toLowerCase(), vocabulary.keys(), asType);
  }
  if (kind === 'column') return forColumn(name, sql, vocabulary);
  if (kind === 'function') return didYouMean(name.toLowerCase(), functions, "The functions are SQLite's.");
  const near = /^(?:near |unrecognized token: )"(.*)"/s.exec(message)?.[1];
  if (near !== undefined) return forSyntax(near, sql);
  if (message.startsWith('ambiguous column'))
    return "Put its table's name or alias before it, as in r.state.";
  if (message.includes('JSON path'))
    return `Write a path as '$.tags.Team', '$.ingress[0]' or '$.tags."a.b"'.`;
  if (message.includes('malformed JSON'))
    return 'A value is plain text and not JSON. Take it with -> and not ->>, or test it with json_valid().';
  if (message.includes('more than one statement')) return 'Give one SELECT. UNION joins the rows of several.';
  if (message.includes('parameter'))
    return "Write the value in place of the parameter, and quote a path: '$.id'.";
  return SEE_TABLES;
}

/** SQLite's message, and what may have been meant. */
export function mistake(failure: SqlFailure, sql: string, vocabulary: Vocabulary): LedgerError {
  if (failure.cause !== 'not-a-select')
    return new LedgerError('invalid', 'bad_sql', failure.message, {
      remedy: remedyFor(failure, sql, vocabulary),
    });
  const first = /^\s*([a-z]+)/i.exec(sql)?.[1]?.toUpperCase() ?? '';
  return new LedgerError('invalid', 'not_a_select', 'A query is one SELECT, and changes nothing.', {
    remedy: didYouMean(
      first,
      first === 'DELETE' ? [] : ['SELECT'],
      `Begin it with SELECT or WITH. ${SEE_TABLES}`,
    ),
  });
}
