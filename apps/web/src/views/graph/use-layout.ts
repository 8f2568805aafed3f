import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { captionOf } from './caption.js';
import { layOut, type Layout, type Size } from './layout.js';
import type { Part, Picture } from './picture.js';

const CHARACTER_WIDTH = 7.5;
const MAX_BOX_WIDTH = 300;

export interface Scene extends Picture {
  readonly layout: Layout;
}

function sizeOf({ branch }: Part): Size {
  const { title, detail } = captionOf(branch);
  const text = Math.max(title.length * CHARACTER_WIDTH, detail.length * CHARACTER_WIDTH * 0.92);
  return { width: Math.min(MAX_BOX_WIDTH, text + 26) + (branch.children.length > 0 ? 28 : 0), height: 46 };
}

export function useLayout(key: readonly unknown[], picture: Picture): UseQueryResult<Scene> {
  return useQuery({
    queryKey: [
      ...key,
      picture.parts.length,
      picture.parts.filter(({ open }) => open).map(({ branch }) => branch.id),
    ],
    queryFn: async ({ signal }) => {
      const parts = picture.parts.map((part) => ({
        id: part.branch.id,
        parent: part.parent,
        size: part.open ? undefined : sizeOf(part),
      }));
      return { ...picture, layout: await layOut({ parts, edges: picture.edges }, signal) };
    },
    staleTime: 'static',
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
}
