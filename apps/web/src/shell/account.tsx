import { Braces, LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { linkTo, SERVER_URL } from '../navigation/links.js';
import { useSession } from '../session/context.js';
import { Grants } from '../ui/grants.js';
import { Shortcuts } from './shortcuts.js';
import { ThemeSwitch } from './theme-switch.js';

/** The account's page has them all. */
const MAX_SHOWN_GRANTS = 3;

export function Account(): ReactNode {
  const { identity, signOut } = useSession();
  const { actor, grants } = identity;
  return (
    <div className="account" role="group" aria-label="Account">
      <p className="flow">
        <Link className="wrap" href={linkTo('account')} title="Roles and sessions">
          <strong>{actor}</strong>
        </Link>
        <Grants grants={grants.slice(0, MAX_SHOWN_GRANTS)} />
        {grants.length > MAX_SHOWN_GRANTS && (
          <span className="muted">and {grants.length - MAX_SHOWN_GRANTS} more</span>
        )}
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
