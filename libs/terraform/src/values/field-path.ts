import {
  ANY_KEY,
  dottedIndexRemedy,
  isName,
  parseTraversal,
  printKey,
  syntaxError,
  type Syntax,
  type TraversalKey,
} from '../traversal.js';

/** The name of an attribute, the key of a map or the index of a list. */
export type PathStep = string | number;

export type FieldPath = readonly PathStep[];
/** A field path in which `[*]` stands for every item of a list or map. */
export type PathPattern = readonly TraversalKey[];

const FIELD_PATH: Syntax = {
  code: 'bad_path',
  noun: 'a field path',
  example: `'ingress[0].cidr_blocks' or 'tags["a/b"]'`,
};

export function parsePathPattern(text: string): PathPattern {
  const steps = parseTraversal(text, FIELD_PATH);
  const remedy = dottedIndexRemedy(steps);
  if (remedy) throw syntaxError(FIELD_PATH, text, 'an index belongs in brackets', remedy);
  return steps.map((step) => ('name' in step ? step.name : step.key));
}

/** The empty text is the path of the whole value. */
export function parseFieldPath(text: string): FieldPath {
  return parsePathPattern(text).map((step) => {
    if (step !== ANY_KEY) return step;
    throw syntaxError(
      FIELD_PATH,
      text,
      '[*] stands for many fields',
      'Name one index or key, or the whole list.',
    );
  });
}

export function printFieldPath(path: PathPattern): string {
  const parts = path.map((step, position) => {
    if (typeof step !== 'string' || !isName(step) || /^[\d-]/.test(step)) return printKey(step);
    return position === 0 ? step : `.${step}`;
  });
  return parts.join('');
}

export function pathStartsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, position) => step === path[position]);
}
