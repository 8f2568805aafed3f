import { Fragment, useState, type ReactNode } from 'react';
import { REDACTED, stringifyJson, type JsonValue } from '#client';

const SHOWN_CHARACTERS = 2000;
const ONE_LINE_CHARACTERS = 60;

function textOf(value: JsonValue): string {
  if (value === REDACTED) return REDACTED;
  if (typeof value === 'string' && value.includes('\n')) return value;
  // Encoded JSON is hard to read with its quotes escaped.
  if (typeof value === 'string' && value.includes('"') && /^[[{][^'\p{Cc}]*$/u.test(value))
    return `'${value}'`;
  const oneLine = stringifyJson(value);
  return oneLine.length <= ONE_LINE_CHARACTERS ? oneLine : stringifyJson(value, '  ');
}

/** A value from a state or a provider, always as text. */
export function Value({ value }: { value: JsonValue }): ReactNode {
  const [whole, setWhole] = useState(false);
  const text = textOf(value);
  const cut = !whole && text.length > SHOWN_CHARACTERS;
  return (
    <code className="wrap">
      {(cut ? text.slice(0, SHOWN_CHARACTERS) : text).split(REDACTED).map((part, index) => (
        <Fragment key={index}>
          {index > 0 && <span className="secret">{REDACTED}</span>}
          {part}
        </Fragment>
      ))}
      {cut && (
        <button type="button" className="button" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString('en')} characters
        </button>
      )}
    </code>
  );
}
