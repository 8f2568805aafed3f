import './slider.css';
import { useIsFetching, type Query } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { useDraft } from './use-draft.js';

interface Props {
  /** What one position is, such as `version`. */
  noun: string;
  min: number;
  max: number;
  value: number;
  onChange: (value: number) => void;
  /** Describes the position that the slider is being dragged to. */
  children: (value: number) => ReactNode;
}

function showsOldAnswer({ observers }: Query): boolean {
  return observers.some((observer) => observer.getCurrentResult().isPlaceholderData);
}

/** Says that it is loading for as long as what is shown belongs to another position. */
export function Slider({ noun, min, max, value, onChange, children }: Props): ReactNode {
  const [position, setPosition] = useDraft(value, onChange);
  const isBehind = useIsFetching({ predicate: showsOldAnswer }) > 0 || position !== value;
  const moveTo = (next: number): void => setPosition(Math.max(min, Math.min(max, next)));
  return (
    <div className="bar slider-bar">
      <div className="slider">
        <button className="button icon" aria-label={`Previous ${noun}`} onClick={() => moveTo(position - 1)}>
          <ChevronLeft />
        </button>
        <input
          type="range"
          aria-label={noun}
          min={min}
          max={max}
          value={position}
          style={{ '--filled': `${(100 * (position - min)) / Math.max(1, max - min)}%` } as CSSProperties}
          onChange={(event) => moveTo(event.target.valueAsNumber)}
        />
        <button className="button icon" aria-label={`Next ${noun}`} onClick={() => moveTo(position + 1)}>
          <ChevronRight />
        </button>
      </div>
      <div className="line slider-position">{children(position)}</div>
      {isBehind && (
        <span className="loading" role="status">
          Loading…
        </span>
      )}
    </div>
  );
}
