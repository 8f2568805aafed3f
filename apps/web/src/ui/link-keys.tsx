import type { KeyboardEvent, ReactNode } from 'react';

const STEPS: Readonly<Record<string, number>> = { j: 1, k: -1 };

function move(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  const target = event.target as HTMLElement;
  const isTyping = target.closest('input, dialog');
  if (step === undefined || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const rows = [...event.currentTarget.querySelectorAll('li:has(a)')];
  const current = rows.findIndex((row) => row.contains(target));
  rows[Math.max(0, current + step)]?.querySelector('a')?.focus();
}

/** Makes j and k move between the first links of the list items inside it. */
export function LinkKeys({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="pane" data-row-list onKeyDown={move}>
      {children}
    </div>
  );
}
