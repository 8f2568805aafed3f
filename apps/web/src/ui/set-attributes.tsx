import type { ReactNode } from 'react';
import { isJsonObject, type JsonValue } from '#client';
import { Facts } from './facts.js';
import { Value } from './value.js';

/** An object without its null attributes, which are most of them. */
export function SetAttributes({ value }: { value: JsonValue }): ReactNode {
  if (!isJsonObject(value)) return <Value value={value} />;
  const set = Object.entries(value).filter(([, item]) => item !== null);
  return (
    <Facts facts={Object.fromEntries(set.map(([name, item]) => [name, <Value key={name} value={item} />]))} />
  );
}
