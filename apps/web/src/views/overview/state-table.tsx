import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { StateOverview } from '#client';
import { useView } from '../../navigation/use-view.js';
import { counted } from '../../ui/format.js';
import { grouped, sorted, sortNamed, type Sort } from './arrangement.js';
import { StateRow } from './state-row.js';

const COLUMNS: readonly (readonly [Sort, string])[] = [
  ['name', 'State'],
  ['run', 'Last run'],
  ['attention', 'Attention'],
  ['objects', 'Objects'],
  ['written', 'Written'],
];

export function StateTable({ states }: { states: readonly StateOverview[] }): ReactNode {
  const { text, number, linkWith } = useView();
  const [sort, reversed, depth] = [
    sortNamed(text('sort')),
    text('order') === 'reversed',
    number('group') ?? 0,
  ];
  const ascends = (sort === 'name') !== reversed;
  // Where every state has always been hosted, saying so in each row would tell nothing.
  const showsHome = states.some(({ mirror, migratedFrom }) => mirror ?? migratedFrom);
  const heading = ([column, title]: readonly [Sort, string]): ReactNode => {
    const isSorted = column === sort;
    return (
      <th key={column} aria-sort={isSorted ? (ascends ? 'ascending' : 'descending') : undefined}>
        <Link
          href={linkWith({ sort: column, order: isSorted && !reversed ? 'reversed' : undefined })}
          replace
        >
          {title} {isSorted && (ascends ? <ArrowUp /> : <ArrowDown />)}
        </Link>
      </th>
    );
  };
  return (
    <div className="card state-table">
      <table>
        <thead>
          <tr>{COLUMNS.map(heading)}</tr>
        </thead>
        {grouped(sorted(states, sort, reversed), depth).map(([prefix, members]) => (
          <tbody key={prefix}>
            {depth > 0 && (
              <tr className="prefix">
                <th scope="rowgroup" colSpan={COLUMNS.length}>
                  <strong className="wrap">{prefix || 'No prefix'}</strong>{' '}
                  <span className="muted">{counted(members.length, 'state')}</span>
                </th>
              </tr>
            )}
            {members.map((state) => (
              <StateRow key={state.name} state={state} showsHome={showsHome} />
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}
