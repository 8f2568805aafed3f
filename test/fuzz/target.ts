import { LedgerError } from '#core';

export type Sample = string | Uint8Array;

/** A parser, and what to feed it. */
export interface Target {
  readonly name: string;
  /** Valid inputs. Each must be accepted, and most inputs are mutations of one. */
  readonly samples: readonly Sample[];
  /** Inputs that mutation would hardly reach. */
  readonly extremes?: readonly Sample[];
  /** Pieces of the syntax, to splice in. */
  readonly words: readonly Sample[];
  /** May throw a LedgerError, and nothing else. `sample` is the one that the input came from. */
  check(input: Buffer, sample: Buffer): unknown;
}

/** For what follows once an input has been accepted: there, a refusal is a fault too. */
export function mustSucceed<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof LedgerError ? new Error(`Refused after being accepted: ${error.code}`) : error;
  }
}

/** For one of several readers of the same input, so that its refusal does not spare the others. */
export function mayRefuse(step: () => unknown): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
  }
}

export const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');

export const nested = (open: string, middle: string, close: string, depth: number): string =>
  open.repeat(depth) + middle + close.repeat(depth);
