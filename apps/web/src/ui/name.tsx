import { Fragment, type ReactNode } from 'react';

/** An address or a field path, which wraps between its words. */
export function Name({ children }: { children: string }): ReactNode {
  return (
    <code className="wrap">
      {children.split(/(?<=[._])/).map((word, index) => (
        <Fragment key={index}>
          {word}
          <wbr />
        </Fragment>
      ))}
    </code>
  );
}
