import { Braces, LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { SERVER_URL } from '../navigation/links.js';
import { useSession } from '../session/context.js';
import { Shortcuts } from './shortcuts.js';
import { ThemeSwitch } from './theme-switch.js';

export function Account(): ReactNode {
  const { identity, signOut } = useSession();
  const { actor, role, scope } = identity;
  return (
    <div className="account" role="group" aria-label="Account">
      <p className="flow">
        <strong className="wrap">{actor}</strong>
        <span className="wrap muted">
          {role} of {scope === '*' ? 'all states' : scope}
        </span>
      </p>
      <a
        className="button icon"
        href={`${SERVER_URL}/api/v1/docs`}
        aria-label="API reference"
        title="API reference"
      >
        <Braces />
      </a>
      <Shortcuts />
      <ThemeSwitch />
      <button className="button icon push" aria-label="Sign out" title="Sign out" onClick={() => signOut()}>
        <LogOut />
      </button>
    </div>
  );
}
