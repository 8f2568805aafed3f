import { useMemo, type ReactNode } from 'react';
import type { BlameEntry, FieldChange } from '#client';
import { ActionSign } from '../../ui/action-sign.js';
import { Author } from '../../ui/author.js';
import { FieldChanges } from '../../ui/field-changes.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';

interface ChangeGroup {
  readonly first: BlameEntry;
  readonly changes: BlameEntry[];
}

/** A version's own changes and the outside ones that it absorbed come interleaved, in the order of their paths. */
function groupsOf(blame: readonly BlameEntry[]): ChangeGroup[] {
  const groups = new Map<string, ChangeGroup>();
  for (const entry of blame) {
    const key = `${entry.version} ${entry.actor} ${entry.time}`;
    const open = groups.get(key);
    if (open) open.changes.push(entry);
    else groups.set(key, { first: entry, changes: [entry] });
  }
  return [...groups.values()].reverse();
}

function titleOf({ first, changes }: ChangeGroup): string {
  if (first.property === 'tainted' && changes.length === 1) return first.after ? 'tainted' : 'untainted';
  return first.action;
}

/** The group's heading already says whose it is. */
function withoutAuthor({ path, property, before, after }: BlameEntry): FieldChange {
  return { path, property, before, after };
}

export function ChangeHistory({ state, blame }: { state: string; blame: readonly BlameEntry[] }): ReactNode {
  const groups = useMemo(() => groupsOf(blame), [blame]);
  return (
    <Section title="Change history" count={groups.length}>
      <ShortList items={groups}>
        {(group) => (
          <div className="change-group">
            <Author state={state} of={group.first} />
            <details open={group.first.action !== 'created' && group.first.action !== 'removed'}>
              <summary>
                <ActionSign action={group.first.action} /> {titleOf(group)}
              </summary>
              <FieldChanges changes={group.changes.map(withoutAuthor)} />
            </details>
          </div>
        )}
      </ShortList>
    </Section>
  );
}
