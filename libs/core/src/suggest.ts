import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_LENGTH = 256;

/** The candidates that a user may have meant, closest first. */
export function nearest(typed: string, candidates: Iterable<string>, count = 3): string[] {
  const wanted = typed.slice(0, MAX_COMPARED_LENGTH);
  const tolerance = Math.max(2, Math.ceil(wanted.length / 3));
  return [...new Set(candidates)]
    .map((text) => ({ text, edits: distance(wanted, text.slice(0, MAX_COMPARED_LENGTH)) }))
    .filter(({ text, edits }) => edits <= tolerance || (wanted.length > 2 && text.includes(wanted)))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, count)
    .map(({ text }) => text);
}

/** A remedy that offers the nearest names, or `otherwise` when none is near. */
export function didYouMean(typed: string, candidates: Iterable<string>, otherwise: string): string {
  const near = nearest(typed, candidates);
  return near.length > 0 ? `Did you mean ${near.join(' or ')}?` : otherwise;
}
