import type { ReactNode } from 'react';

interface Props {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, count, aside, children }: Props): ReactNode {
  return (
    <section className="section" aria-label={title}>
      <div className="line">
        <h2>{title}</h2>
        <span className="muted">{count?.toLocaleString('en')}</span>
        <span className="push">{aside}</span>
      </div>
      {children}
    </section>
  );
}
