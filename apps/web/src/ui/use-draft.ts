import { useEffect, useEffectEvent, useState } from 'react';

const SETTLE_MS = 120;

/** For a control whose value lives in the URL: it shows each edit at once, and commits after a pause. */
export function useDraft<Value>(
  value: Value,
  commit: (value: Value) => void,
): [Value, (value: Value) => void] {
  const [draft, setDraft] = useState<{ value: Value }>();
  const settle = useEffectEvent(commit);
  useEffect(() => {
    if (!draft) return undefined;
    const timer = setTimeout(() => {
      settle(draft.value);
      setDraft(undefined);
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  return [draft ? draft.value : value, (next) => setDraft({ value: next })];
}
