import type { ReactNode } from 'react';
import type { RollbackChange, RollbackPreview } from '#client';
import { Badge, type Tone } from '../ui/badge.js';
import { counted, objectName } from '../ui/format.js';
import { ShortList } from '../ui/short-list.js';

const FIRST_ROWS = 20;

/** The gravest first. */
const EFFECTS: readonly (readonly [RollbackChange['effect'], Tone])[] = [
  ['forgotten', 'bad'],
  ['revived', 'warn'],
  ['moved', 'accent'],
  ['reverted', 'plain'],
];

interface Group {
  readonly title: string;
  readonly tone: Tone;
  readonly rows: readonly { readonly name: string; readonly effect: string }[];
}

function groupsOf({ changes, outputs = [] }: RollbackPreview): Group[] {
  const ofObjects = EFFECTS.map(([effect, tone]): Group => {
    const rows = changes
      .filter((change) => change.effect === effect)
      .map((change) => ({
        name: objectName(change) + (change.movedTo ? ` → ${change.movedTo}` : ''),
        effect,
      }));
    return { title: `${counted(rows.length, 'object')} ${effect}`, tone, rows };
  });
  const ofOutputs: Group = {
    title: `${counted(outputs.length, 'output')} changed`,
    tone: 'accent',
    rows: outputs.map(({ name, effect }) => ({ name: `output.${name}`, effect })),
  };
  return [...ofObjects, ofOutputs].filter(({ rows }) => rows.length > 0);
}

/** Each effect has a list of its own, so that many harmless changes cannot hide a grave one. */
export function RollbackChanges({ preview }: { preview: RollbackPreview }): ReactNode {
  const groups = groupsOf(preview);
  if (groups.length === 0) return <p>No object or output differs.</p>;
  return (
    <>
      <div className="flow">
        {groups.map(({ title, tone }) => (
          <Badge key={title} tone={tone}>
            {title}
          </Badge>
        ))}
      </div>
      {groups.map(({ title, tone, rows }) => (
        <ShortList key={title} items={rows} first={FIRST_ROWS}>
          {({ name, effect }) => (
            <div className="line">
              <code className="wrap">{name}</code>
              <span className="push" />
              <Badge tone={tone}>{effect}</Badge>
            </div>
          )}
        </ShortList>
      ))}
    </>
  );
}
