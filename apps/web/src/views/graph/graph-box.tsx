import { ChevronsDownUp, ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useView } from '../../navigation/use-view.js';
import { Marks } from '../findings/marks.js';
import type { MarksOf } from '../findings/use-marks.js';
import { captionOf } from './caption.js';
import type { Point, Size } from './layout.js';
import type { Part } from './picture.js';

interface Props {
  part: Part;
  place: Point & Size;
  /** Whether the selection affects it; undefined while nothing is selected. */
  affected?: boolean;
  marksOf: MarksOf;
  toggleLink: (part: Part) => string;
}

export function GraphBox({ part, place, affected, marksOf, toggleLink }: Props): ReactNode {
  const { text, linkWith } = useView();
  const { branch, open } = part;
  const { x, y, width, height } = place;
  const selected = branch.id === text('node');
  const { title, detail } = captionOf(branch);
  const marks = open ? [] : [...new Set(branch.nodes.flatMap(marksOf))];
  return (
    <div
      className={open ? 'graph-frame' : 'graph-box'}
      data-kind={branch.children.length > 0 ? 'group' : branch.kind}
      data-affected={affected}
      style={{ left: x - width / 2, top: y - height / 2, width, height }}
    >
      <Link
        href={linkWith({ node: selected ? undefined : branch.id, find: undefined })}
        title={branch.id}
        draggable={false}
        aria-current={selected || undefined}
      >
        <strong className="clip">{title}</strong>
        {!open && <span className="clip muted">{detail}</span>}
        <span className="graph-marks">
          <Marks marks={marks} />
        </span>
      </Link>
      {branch.children.length > 0 && (
        <Link
          className="button icon"
          href={toggleLink(part)}
          draggable={false}
          aria-label={`${open ? 'Collapse' : 'Expand'} ${branch.id}`}
        >
          {open ? <ChevronsDownUp /> : <ChevronsUpDown />}
        </Link>
      )}
    </div>
  );
}
