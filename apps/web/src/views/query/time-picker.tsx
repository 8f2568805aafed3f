import { useRef, useState, type ReactNode } from 'react';
import { ZoneSelect } from '../../ui/zone-select.js';
import type { Question } from './question.js';

type Time = Pick<Question, 'at' | 'zone'>;

const TO_THE_MINUTE = /^\d{4}-\d\d-\d\dT\d\d:\d\d$/;

/** A browser shows nothing for a value that its picker cannot hold. */
function fitsPicker(at: string): boolean {
  return (
    at === '' ||
    Object.assign(document.createElement('input'), { type: 'datetime-local', value: at }).value !== ''
  );
}

export function TimePicker({
  at,
  zone,
  onChange,
}: Time & { onChange: (time: Partial<Time>) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // Text stays text while it is edited.
  const [wasText, setWasText] = useState(false);
  const isText = !fitsPicker(at) || (wasText && at !== '');
  const change = (value: string): void => {
    setWasText(isText);
    // A browser leaves out seconds that are zero.
    onChange({ at: !isText && TO_THE_MINUTE.test(value) ? `${value}:00` : value });
  };
  const clear = (): void => {
    // A half-filled picker has no value, so React would see nothing to change.
    if (input.current) input.current.value = '';
    onChange({ at: '' });
  };
  return (
    <div className="flow" role="group" aria-label="Time">
      <label className="line">
        <span className="muted fixed">As of</span>
        <input
          ref={input}
          type={isText ? 'text' : 'datetime-local'}
          step={1}
          max="9999-12-31T23:59:59"
          value={at}
          onChange={(event) => change(event.target.value)}
        />
      </label>
      <ZoneSelect zone={zone} onChange={(chosen) => onChange({ zone: chosen })} />
      <button type="button" className="button" onClick={clear}>
        Now
      </button>
    </div>
  );
}
