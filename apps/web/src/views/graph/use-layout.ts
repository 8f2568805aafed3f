import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { boxSizes } from './box-sizes.js';
import { layOut, type Layout } from './layout.js';
import type { Picture } from './picture.js';

export interface Scene extends Picture {
  readonly layout: Layout;
}

export function useLayout(key: readonly unknown[], picture: Picture): UseQueryResult<Scene> {
  return useQuery({
    queryKey: [...key, picture.parts.map(({ branch }) => branch.id)],
    queryFn: async ({ signal }) => {
      const sizes = boxSizes(picture.parts);
      const parts = picture.parts.map(({ branch: { id }, parent }, index) => ({
        id,
        parent,
        size: sizes[index],
      }));
      return { ...picture, layout: await layOut({ parts, edges: picture.edges }, signal) };
    },
    staleTime: 'static',
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
}
