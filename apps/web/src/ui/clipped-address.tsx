import type { ReactNode } from 'react';

/** On one line. What does not fit is cut from the start, since the end tells instances apart. */
export function ClippedAddress({ children }: { children: string }): ReactNode {
  return (
    <code className="clip" dir="rtl" title={children}>
      <bdi dir="ltr">{children}</bdi>
    </code>
  );
}
