import { within } from '../waits.js';

/** Lets the holders of each key through one at a time. */
export class Gate {
  private readonly lastTurn = new Map<string, Promise<unknown>>();

  /** A holder that has not left after `timeoutMs` no longer holds up the others. */
  constructor(private readonly timeoutMs: number) {}

  /** Resolves, with the way to leave, once all earlier holders have left. */
  async enter(key: string, stop: AbortSignal, onTimeout?: () => void): Promise<() => void> {
    let leave = (): void => undefined;
    const left = new Promise<void>((resolve) => (leave = resolve));
    const turn = this.lastTurn.get(key) ?? Promise.resolve();
    this.lastTurn.set(
      key,
      turn.then(async () => (await within(left, this.timeoutMs, stop)) || onTimeout?.()),
    );
    await turn;
    return leave;
  }
}
