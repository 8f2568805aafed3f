import Papa from 'papaparse';
import type { QueryCell } from '../query-results.js';

/** Spreadsheets skip leading space, and some take the full-width signs too. */
const MAY_BE_FORMULA = /^[\t\r\n]|^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]/;

/** Lines of CSV. Text is quoted, and gets an apostrophe first where a spreadsheet could take it for a formula. */
export function csvLines(rows: readonly (readonly QueryCell[])[]): string {
  if (rows.length === 0) return '';
  const quotes = (cell: unknown): boolean => typeof cell === 'string';
  return `${Papa.unparse(rows as QueryCell[][], { quotes, escapeFormulae: MAY_BE_FORMULA })}\r\n`;
}
