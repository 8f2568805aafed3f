import { Keyboard } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { linkTo, type View } from '../navigation/links.js';
import { useView } from '../navigation/use-view.js';
import { Facts } from '../ui/facts.js';
import { Modal } from '../ui/modal.js';
import { SEARCH_BOX_ID } from './search-box.js';

const GLOBAL_VIEWS: Readonly<Record<string, View>> = { o: '', a: 'audit' };
const STATE_VIEWS: Readonly<Record<string, View>> = {
  h: 'history',
  s: 'resources',
  g: 'graph',
  r: 'runs',
  f: 'findings',
};

const HELP = {
  Search: '/',
  'Next and previous row': 'j k',
  Overview: 'g o',
  'Audit log': 'g a',
  History: 'g h',
  Resources: 'g s',
  Graph: 'g g',
  Runs: 'g r',
  Findings: 'g f',
  'This list': '?',
};

function isShortcut({ target, ctrlKey, metaKey, altKey, defaultPrevented }: KeyboardEvent): boolean {
  const typing = (target as Element).closest('input:not([type=range], [type=checkbox]), select, dialog');
  return !typing && !ctrlKey && !metaKey && !altKey && !defaultPrevented;
}

export function Shortcuts(): ReactNode {
  const [, navigate] = useLocation();
  const { text } = useView();
  const [helping, setHelping] = useState(false);
  const going = useRef(false);

  const goTo = (key: string): void => {
    const [globalView, stateView, state] = [GLOBAL_VIEWS[key], STATE_VIEWS[key], text('state')];
    if (globalView !== undefined) navigate(linkTo(globalView));
    else if (stateView && state) navigate(linkTo(stateView, { state, at: text('at') }));
  };
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    if (!isShortcut(event)) return;
    const { key } = event;
    if (going.current) goTo(key);
    else if (key === '?') setHelping(true);
    else if (key === 'j') document.querySelector<HTMLElement>('main [data-row-list] > *')?.focus();
    else if (key === '/') {
      event.preventDefault();
      document.getElementById(SEARCH_BOX_ID)?.focus();
    }
    going.current = !going.current && key === 'g';
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);

  const keys = Object.entries(HELP).map(([what, key]) => [what, <kbd key={key}>{key}</kbd>] as const);
  return (
    <>
      <button className="button icon push" aria-label="Keyboard shortcuts" onClick={() => setHelping(true)}>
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
