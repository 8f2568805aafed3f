/** One `@`, and nothing invisible. Without a colon it cannot be the actor of an identity from CI. */
const EMAIL = /^[^@:\s\p{C}]{1,64}@[^@:\s\p{C}]{1,253}$/u;

export function isEmail(text: string): boolean {
  return EMAIL.test(text);
}

/** Only ASCII is lowered: Unicode's rules turn the Kelvin sign into `k`, and so one person's address into another's. */
export function normalEmail(text: string): string {
  return text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
