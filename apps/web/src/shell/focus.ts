export const CONTENT_ID = 'content';
export const SEARCH_BOX_ID = 'search';

export function focusContent(): void {
  document.getElementById(CONTENT_ID)?.focus();
}

function find(selector: string): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(`main ${selector}`)];
}

/** Moves among rows that are all drawn, and so need no list to scroll them into being. */
function stepAmong(rows: readonly HTMLElement[], step: number): void {
  const from = rows.findLastIndex((row) => row.contains(document.activeElement));
  const row = rows[from < 0 ? 0 : from + step];
  (row?.querySelector<HTMLElement>('a, button') ?? row)?.focus();
}

/** For `j` or `k` outside a virtual list: hands the key to the view's main one, or else steps through its rows. */
export function focusRow(key: 'j' | 'k'): void {
  const [list] = [...find('[data-list=rows]'), ...find('[data-list]')];
  if (!list || document.activeElement?.closest('[data-row]'))
    stepAmong(find('[data-row]'), key === 'j' ? 1 : -1);
  else list.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
}
