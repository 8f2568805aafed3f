import { Keyboard } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { linkTo, type View } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { Facts } from '../ui/facts.js';
import { Modal } from '../ui/modal.js';
import { useKeyDown } from '../ui/use-key-down.js';
import { focusContent, focusRow, SEARCH_BOX_ID } from './focus.js';

/** How long `g` waits for its second key. */
const SEQUENCE_MS = 1500;
const FIELDS = 'input:not([type=range], [type=checkbox]), select, [data-field]';

const GLOBAL_VIEWS: Readonly<Record<string, View>> = { o: '', q: 'query', c: 'checks', a: 'audit' };
const STATE_VIEWS: Readonly<Record<string, View>> = {
  h: 'history',
  s: 'resources',
  g: 'graph',
  r: 'runs',
  f: 'findings',
};

const HELP = {
  Search: '/',
  'Leave a field, or the search': 'Esc',
  'Next and previous row': 'j k',
  Overview: 'g o',
  Query: 'g q',
  Checks: 'g c',
  'Audit log': 'g a',
  History: 'g h',
  Resources: 'g s',
  Graph: 'g g',
  Runs: 'g r',
  Findings: 'g f',
  'This list': '?',
};

function isShortcut({ target, ctrlKey, metaKey, altKey, defaultPrevented }: KeyboardEvent): boolean {
  return !(target as Element).closest('dialog') && !ctrlKey && !metaKey && !altKey && !defaultPrevented;
}

export function Shortcuts(): ReactNode {
  const [, navigate] = useLocation();
  const { view, text, linkWith } = useView();
  const [helping, setHelping] = useState(false);
  const goingUntil = useRef(0);
  const beforeSearch = useRef(linkTo(''));
  useEffect(() => {
    if (view !== 'search') beforeSearch.current = linkWith({});
  }, [view, linkWith]);

  const goTo = (key: string): void => {
    const [globalView, stateView, state] = [GLOBAL_VIEWS[key], STATE_VIEWS[key], text('state')];
    if (globalView !== undefined) navigate(linkTo(globalView));
    else if (stateView && state) navigate(linkTo(stateView, { state, at: text('at') }));
  };
  useKeyDown((event: KeyboardEvent): void => {
    if (!isShortcut(event)) return;
    const { key, target, timeStamp } = event;
    const going = timeStamp < goingUntil.current;
    goingUntil.current = 0;
    if ((target as Element).closest(FIELDS)) {
      if (key === 'Escape') focusContent();
    } else if (going) goTo(key);
    else if (key === 'g') goingUntil.current = timeStamp + SEQUENCE_MS;
    else if (key === 'Escape' && view === 'search') navigate(beforeSearch.current);
    else if (key === '?') setHelping(true);
    else if (key === 'j' || key === 'k') focusRow(key);
    else if (key === '/') {
      event.preventDefault();
      document.getElementById(SEARCH_BOX_ID)?.focus();
    }
  });

  const keys = Object.entries(HELP).map(([what, key]) => [what, <kbd key={key}>{key}</kbd>] as const);
  return (
    <>
      <button
        className="button icon"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setHelping(true)}
      >
        <Keyboard />
      </button>
      {helping && (
        <Modal title="Keyboard shortcuts" onClose={() => setHelping(false)}>
          <div className="padded">
            <Facts facts={Object.fromEntries(keys)} />
          </div>
        </Modal>
      )}
    </>
  );
}
