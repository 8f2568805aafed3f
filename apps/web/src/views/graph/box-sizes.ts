import { captionOf } from './caption.js';
import type { Size } from './layout.js';
import type { Part } from './picture.js';

// These follow graph.css.
const TITLE_FONT = '600 13px';
const DETAIL_FONT = '11.5px';
const HEADING_FONT = '600 12px';
const PADDING = 26;
const BUTTON_WIDTH = 28;
const BOX_HEIGHT = 46;

/** A longer label is cut, and read in the box's tooltip or by selecting it. */
const MAX_TEXT_WIDTH = 480;

function textMeasurer(): (text: string, font: string) => number {
  const context = document.createElement('canvas').getContext('2d');
  const { fontFamily } = getComputedStyle(document.body);
  return (text, font) => {
    if (!context) return MAX_TEXT_WIDTH;
    context.font = `${font} ${fontFamily}`;
    return Math.min(MAX_TEXT_WIDTH, Math.ceil(context.measureText(text).width));
  };
}

/** The size of each box. A frame has none: it wraps its boxes, so the first of them is as wide as its heading. */
export function boxSizes(parts: readonly Part[]): (Size | undefined)[] {
  const widthOf = textMeasurer();
  let heading = 0;
  return parts.map(({ branch, open }) => {
    const { title, detail } = captionOf(branch);
    const around = PADDING + (branch.children.length > 0 ? BUTTON_WIDTH : 0);
    if (open) {
      heading = Math.max(heading, widthOf(title, HEADING_FONT) + around);
      return undefined;
    }
    const width = Math.max(
      heading,
      widthOf(title, TITLE_FONT) + around,
      widthOf(detail, DETAIL_FONT) + around,
    );
    heading = 0;
    return { width, height: BOX_HEIGHT };
  });
}
