import { useMemo, type ReactNode } from 'react';
import type { BlameEntry } from '#client';
import { ActionSign } from '../../ui/action-sign.js';
import { Author } from '../../ui/author.js';
import { FieldChanges } from '../../ui/field-changes.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

interface Chapter {
  readonly first: BlameEntry;
  readonly changes: BlameEntry[];
}

/** A version's own changes and the outside ones that it absorbed come interleaved, in the order of their paths. */
function chaptersOf(blame: readonly BlameEntry[]): Chapter[] {
  const chapters = new Map<string, Chapter>();
  for (const entry of blame) {
    const key = `${entry.version} ${entry.actor}`;
    const open = chapters.get(key);
    if (open) open.changes.push(entry);
    else chapters.set(key, { first: entry, changes: [entry] });
  }
  return [...chapters.values()].reverse();
}

function titleOf({ first, changes }: Chapter): string {
  if (first.property === 'tainted' && changes.length === 1) return first.after ? 'tainted' : 'untainted';
  return first.action;
}

export function LifeStory({ state, blame }: { state: string; blame: readonly BlameEntry[] }): ReactNode {
  const chapters = useMemo(() => chaptersOf(blame), [blame]);
  return (
    <Section title="Life story" count={chapters.length}>
      <ShortList items={chapters}>
        {(chapter) => (
          <div className="chapter">
            <details open={chapter.first.action !== 'created' && chapter.first.action !== 'removed'}>
              <summary>
                <ActionSign action={chapter.first.action} /> {titleOf(chapter)}
              </summary>
              <FieldChanges changes={chapter.changes} />
            </details>
            <Author state={state} of={chapter.first} />
          </div>
        )}
      </ShortList>
    </Section>
  );
}
