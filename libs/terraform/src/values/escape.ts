/** JSON text as the engine writes it: Go's encoder also escapes what HTML and JavaScript would misread. */
export function escapeAsEngine(json: string): string {
  return json.replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
