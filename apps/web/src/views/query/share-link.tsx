import { useMutation } from '@tanstack/react-query';
import { Link2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { BASE_PATH } from '../../navigation/links.js';

/** Common proxies refuse a longer request line. */
const MAX_URL_CHARACTERS = 8000;

/** Give it the link as its key. */
export function ShareLink({ link }: { link: string }): ReactNode {
  const url = location.origin + BASE_PATH + link;
  // A page on plain http has no clipboard, and this then fails too.
  const { mutate, isSuccess, isError } = useMutation({
    mutationFn: () => navigator.clipboard.writeText(url),
  });
  if (url.length > MAX_URL_CHARACTERS)
    return (
      <span className="muted">This statement is too long for a link, and may not survive a reload.</span>
    );
  return (
    <>
      <span className="muted" role="status">
        {isSuccess && 'Copied'}
      </span>
      {isError && (
        <input
          readOnly
          autoFocus
          aria-label="Link to copy"
          value={url}
          onFocus={(event) => event.target.select()}
        />
      )}
      <button className="button" onClick={() => mutate()}>
        <Link2 /> Copy link
      </button>
    </>
  );
}
