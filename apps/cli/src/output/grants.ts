import type { Grant } from '#client';

export function showGrants(grants: readonly Grant[]): string {
  return grants.map(({ role, scope }) => `${role} on ${scope}`).join(', ');
}
