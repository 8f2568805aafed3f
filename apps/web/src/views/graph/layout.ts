import type { GraphEdge } from '#client';

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface LayoutRequest {
  /** A frame has no size of its own. */
  readonly parts: readonly { readonly id: string; readonly parent?: string; readonly size?: Size }[];
  readonly edges: readonly GraphEdge[];
}

/** In the order of the request. Coordinates are those of each box's centre. */
export interface Layout extends Size {
  readonly places: readonly (Point & Size)[];
  readonly routes: readonly (readonly Point[])[];
}

/** In a worker, so that a tangled graph never freezes the page and can be given up. */
export function layOut(request: LayoutRequest, signal: AbortSignal): Promise<Layout> {
  const worker = new Worker(new URL('./layout-worker.ts', import.meta.url), { type: 'module' });
  return new Promise<Layout>((resolve, reject) => {
    const fail = (): void => reject(new Error('The graph could not be laid out.'));
    worker.onmessage = ({ data }: MessageEvent<Layout>) => resolve(data);
    worker.onerror = fail;
    signal.addEventListener('abort', fail);
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}
