import { Layers, Lock } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStates } from '../data/queries.js';
import { statesNamed } from '../data/state-names.js';
import { linkTo } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { RowList } from '../ui/row-list.js';

/** Up to this many states need no filter. */
const FEW = 15;

export function StateList(): ReactNode {
  const { view, text } = useView();
  const { data: states = [] } = useStates();
  const [filter, setFilter] = useState('');
  const shown = statesNamed(states, filter);
  return (
    <nav className="pane" aria-label="States">
      <div className="sidebar-heading">States {filter && `(${shown.length} of ${states.length})`}</div>
      {(states.length > FEW || filter) && (
        <input
          className="state-filter"
          aria-label="Filter states"
          placeholder="Filter"
          spellCheck={false}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <RowList
        label="States"
        items={shown}
        itemHeight={30}
        linkOf={({ name }) => linkTo('history', { state: name })}
        isCurrent={({ name }) => view !== 'audit' && name === text('state')}
      >
        {({ name, lock }) => (
          <>
            <Layers />
            <span className="wrap">{name}</span>
            {lock && <Lock className="push" role="img" aria-label="locked" />}
          </>
        )}
      </RowList>
    </nav>
  );
}
