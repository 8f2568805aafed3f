import type { ReactNode } from 'react';
import { LedgerError } from '#client';
import { Notice } from './notice.js';

/** The server words these remedies for a terminal. */
const BROWSER_REMEDIES: Readonly<Record<string, string>> = {
  server_unreachable: 'Check that it is running.',
  session_ended: 'Sign in again.',
  token_expired: 'Sign in again.',
  too_many_failed_logins: 'This token is refused too. Run tfledger ui, or ask an admin for a token.',
  unauthenticated: 'Run tfledger ui, or ask an admin for a token.',
};

function remedyFor(error: Error): string | undefined {
  return error instanceof LedgerError
    ? (BROWSER_REMEDIES[error.code] ?? error.remedy)
    : 'Load the page again.';
}

interface Props {
  error: Error;
  /** What the error means for the reader. */
  title?: string;
  retry?: () => void;
}

export function ErrorNotice({ error, title, retry }: Props): ReactNode {
  const action = retry && (
    <button type="button" className="button" onClick={retry}>
      Try again
    </button>
  );
  return (
    <Notice tone="bad" role="alert" action={action}>
      {title && <strong>{title}</strong>}
      <p className="wrap">{error.message}</p>
      <p className="muted wrap">{remedyFor(error)}</p>
    </Notice>
  );
}
