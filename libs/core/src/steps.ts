/** Long, pure work that pauses now and then, so that a server can answer others in between. */
export type Steps<Result> = Generator<void, Result, void>;

/** Runs the steps without a break. */
export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
