import { stripVTControlCharacters } from 'node:util';

type Rewrite = [pattern: RegExp, replacement: string];

/** What differs between two runs of the plain engine. */
const CHANCE: Rewrite[] = [
  [/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID'],
  [/\d{4}-\d\d-\d\d[T ][\d:.]+(Z| \+0000 UTC)/g, 'TIME'],
  [/(deposed object |deposed\\*": ?\\*")[\da-f]{8}/g, '$1KEY'],
  [/(after |elapsed_seconds":)\d+/g, '$10'],
  [/^((Acquiring|Releasing) state lock\. .*|.*: Still \w+\.\.\. .*)\n/gm, ''],
];

/** Those that docs/recorder.md lists under "How it differs from the engine". Add none here without adding it there. */
const DOCUMENTED: Rewrite[] = [
  // Our own remarks.
  [/^tfledger: .*\n/gm, ''],
  // The count of finished steps.
  [/( complete after .*) \(\d+\/\d+\)$/gm, '$1'],
  // The advice after a plan names our command.
  [/(?:terraform|tofu|tfledger) apply(?: "?([\w./]+)"?$)?/gm, 'COMMAND apply $1'],
];

/** A warning in a box, without colours, or in the list of -compact-warnings. */
const WARNING =
  /^(╷\n│ Warning: [^╵]*╵|Warnings:\n[^]*?-compact-warnings\.|Warning: [^]*?(?=\n+(Warning: |Apply complete|Destroy complete|Do you |─|.+: (Creat|Destroy|Import|Refreshing state)\w*\.\.\.|(?![^]))))/gm;
const HOW_MANY_MORE = /(\n│ \n│ |\n\n| )\(and \w+ more( similar warnings? elsewhere)?\)/g;

const rewritten = (text: string, rewrites: Rewrite[]) =>
  rewrites.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text);

const sortedKeys = (_key: string, value: any) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
    : value;

/** The plan prints its own warnings, so their place and how often each comes are left out. */
export function comparableOutput(printed: string, directory: string) {
  const plain = stripVTControlCharacters(printed).replaceAll('\r', '');
  const text = rewritten(plain.replaceAll(directory, 'DIR'), [...CHANCE, ...DOCUMENTED]).replace(
    /^\{"@.*/gm,
    (line) => JSON.stringify(JSON.parse(line), sortedKeys),
  );
  const warnings = (text.match(WARNING) ?? [])
    .map((warning) => warning.replace(HOW_MANY_MORE, ''))
    .flatMap((warning) =>
      warning.startsWith('Warnings:') ? warning.match(/^- .*(\n {2}on .*)?/gm)! : [warning],
    );
  const rest = warnings.length > 0 ? text.replace(WARNING, '').replace(/\n+/g, '\n') : text;
  return { hasColour: printed.includes('\x1b['), warnings: new Set(warnings), lines: rest.split('\n') };
}

export function comparableValue(json: string, directory: string) {
  const text = rewritten(json.replaceAll(directory, 'DIR'), CHANCE);
  // An encrypted state differs in every byte.
  return text.includes('encrypted_data') ? 'encrypted' : text && JSON.parse(text);
}
