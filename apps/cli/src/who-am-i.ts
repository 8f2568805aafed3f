import { hostname } from 'node:os';

/** `user@host`, as the engine puts it in a lock. */
export function whoAmI(): string {
  return [process.env.USER ?? process.env.USERNAME, hostname()].filter(Boolean).join('@');
}
