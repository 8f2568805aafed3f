/** The states whose names hold the text, in any case. */
export function statesNamed<State extends { readonly name: string }>(
  states: readonly State[],
  text: string,
): State[] {
  const wanted = text.trim().toLowerCase();
  return states.filter(({ name }) => name.toLowerCase().includes(wanted));
}
