import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  /** From 1. */
  page: number;
  pages: number;
  onChange: (page: number) => void;
}

/** Its buttons stay enabled at either end, so that they keep the focus. */
export function Pager({ page, pages, onChange }: Props): ReactNode {
  if (pages < 2) return null;
  return (
    <div className="line fixed" role="group" aria-label="Pages">
      <button
        className="button icon"
        aria-label="Previous page"
        onClick={() => onChange(Math.max(1, page - 1))}
      >
        <ChevronLeft />
      </button>
      <span aria-live="polite">
        Page {page} of {pages}
      </span>
      <button
        className="button icon"
        aria-label="Next page"
        onClick={() => onChange(Math.min(pages, page + 1))}
      >
        <ChevronRight />
      </button>
    </div>
  );
}
