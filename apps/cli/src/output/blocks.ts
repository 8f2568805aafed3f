import { isJsonObject, stringifyJson, type JsonValue } from '#core';
import type { Diagnostic } from '#recording';

export function indented(text: string, margin = '    '): string[] {
  return text.split(/\r?\n/).map((line) => margin + line);
}

export function showDiagnostic({ severity, summary, detail, address, location }: Diagnostic): string[] {
  const heading = `${severity === 'error' ? 'Error' : 'Warning'}${address ? ` in ${address}` : ''}: ${summary}`;
  const place = location && `on ${location.file} line ${location.line}`;
  return [...indented(heading, ''), ...[place, detail].flatMap((text) => (text ? indented(text) : []))];
}

/** Leaves out the attributes that are null, which are most. */
export function showJson(heading: string, value: JsonValue | undefined): string[] {
  if (value === undefined || value === null) return [];
  const shown = isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
    : value;
  return indented(`${heading}: ${stringifyJson(shown, '  ')}`);
}
