import './checks.css';
import type { ReactNode } from 'react';
import type { CheckStatus } from '#client';
import { AddCheckAction } from '../../actions/add-check-action.js';
import { ANY_STATE, useLedger } from '../../data/use-ledger.js';
import { useView } from '../../navigation/use-view.js';
import { Empty } from '../../ui/empty.js';
import { FilterInput } from '../../ui/filter-input.js';
import { counted } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { RowList } from '../../ui/row-list.js';
import { UnreadStates } from '../../ui/unread-states.js';
import { CheckBadges } from './check-badges.js';
import { CheckPanel } from './check-panel.js';
import { loadBounded, type Bounded } from './load-bounded.js';

/** Each request also makes the server work on what is pending. */
const PENDING_POLL_MS = 1000;

function row(check: CheckStatus, lacksStates: boolean): ReactNode {
  return (
    <span className="finding">
      <span className="flow">
        <strong className="wrap">{check.name}</strong>
        <span className="muted wrap">
          <code>{check.scope}</code>, {counted(check.states, 'state')}
        </span>
      </span>
      <span className="flow">
        <CheckBadges check={check} lacksStates={lacksStates} />
      </span>
    </span>
  );
}

export function ChecksView(): ReactNode {
  const { text, linkWith } = useView();
  const scope = text('scope')?.trim() || undefined;
  const query = useLedger(
    [ANY_STATE, 'checks', scope],
    (client) => loadBounded(client.checks.list({ scope })),
    {
      pollMs: PENDING_POLL_MS,
      pollWhile: ({ items }) => items.some(({ pending }) => pending > 0),
    },
  );

  const draw = ({ items: checks, unread }: Bounded<CheckStatus>): ReactNode => {
    if (checks.length === 0) {
      return (
        <Empty title={scope ? `No checks for ${scope}` : 'No checks yet'}>
          A check is a saved query whose rows are violations. An admin adds one here, from the query page, or
          with <code>tfledger check add</code>.
        </Empty>
      );
    }
    const name = text('check') ?? checks[0]?.name;
    const selected = checks.find((check) => check.name === name);
    const lacksStates = unread !== undefined;
    return (
      <>
        <UnreadStates unread={unread}>
          The counts may lack these states, which could not be read:
        </UnreadStates>
        <div className="split checks-split">
          <div className="pane ruled">
            <RowList
              label="Checks"
              items={checks}
              itemHeight={58}
              linkOf={(check) => linkWith({ check: check.name })}
              isCurrent={(check) => check === selected}
            >
              {(check) => row(check, lacksStates)}
            </RowList>
          </div>
          <div className="pane">
            {selected ? (
              <CheckPanel key={selected.name} check={selected} scope={scope} lacksStates={lacksStates} />
            ) : (
              <Empty title={`There is no check ${name}`}>It may have been removed. Choose another.</Empty>
            )}
          </div>
        </div>
      </>
    );
  };
  return (
    <>
      <title>Checks · tfledger</title>
      <div className="bar">
        <h1>Checks</h1>
        <FilterInput name="scope" label="Scope" placeholder="Scope, such as prod/*" />
        <span className="push" />
        <AddCheckAction label="Add a check" />
      </div>
      <Loaded query={query}>{draw}</Loaded>
    </>
  );
}
