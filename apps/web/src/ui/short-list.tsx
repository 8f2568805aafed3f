import { useState, type ReactNode } from 'react';

interface Props<Item> {
  items: readonly Item[];
  /** How many to show at first. */
  first?: number;
  /** Shown in place of an empty list. */
  none?: ReactNode;
  /** For a list that changes while an item holds a dialog open. */
  keyOf?: (item: Item) => string;
  children: (item: Item) => ReactNode;
}

/** A list inside a page that scrolls as a whole. It is usually short, and grows on request when it is not. */
export function ShortList<Item>({ items, first = 50, none, keyOf, children }: Props<Item>): ReactNode {
  const [shown, setShown] = useState(first);
  if (items.length === 0) return none && <p className="muted">{none}</p>;
  return (
    <ul className="card entries">
      {items.slice(0, shown).map((item, index) => (
        <li key={keyOf?.(item) ?? index} data-row tabIndex={-1}>
          {children(item)}
        </li>
      ))}
      {items.length > shown && (
        <li data-row>
          <button type="button" className="button" onClick={() => setShown(shown * 2)}>
            Show more ({(items.length - shown).toLocaleString('en')} left)
          </button>
        </li>
      )}
    </ul>
  );
}
