import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunStep } from '#client';
import { useView } from '../../navigation/use-view.js';
import { Slider } from '../../ui/slider.js';

export function StepSlider({ steps }: { steps: readonly RunStep[] }): ReactNode {
  const { number, replace, linkWith } = useView();
  const step = number('step');
  const last = steps.length;
  return (
    <div className="step-slider">
      <Slider
        noun="step"
        min={0}
        max={last}
        value={step ?? last}
        onChange={(to) => replace({ step: to, call: undefined, task: undefined })}
      >
        {(position) => (
          <>
            <strong className="fixed">
              Step {position} of {last}
            </strong>
            <Link
              className="button push"
              href={linkWith({
                step: step === undefined ? last : undefined,
                call: undefined,
                task: undefined,
              })}
            >
              {step === undefined ? 'Show' : 'Hide'} state
            </Link>
          </>
        )}
      </Slider>
    </div>
  );
}
