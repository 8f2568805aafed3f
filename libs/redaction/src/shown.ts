import type { ExactNumber, JsonValue } from '#core';

declare const SHOWN: unique symbol;

/** A value that has been through a redactor. Nothing outside this library can make one. */
export type ShownValue = (NonNullable<JsonValue> & { readonly [SHOWN]: true }) | null;

/** A result in which every value has been through a redactor. The bus takes no other from a handler. */
export type Shown<Result> = JsonValue extends Result
  ? ShownValue | Extract<Result, undefined>
  : Result extends ExactNumber | Uint8Array
    ? Result
    : { [Key in keyof Result]: Shown<Result[Key]> };

/** For what is stored in clear anyway, such as an event's data or an address. Never for an attribute's value. */
export function inClear<Value extends JsonValue>(value: Value): Shown<Value> & ShownValue {
  return value as Shown<Value> & ShownValue;
}

/** Reshapes a shown value. `reshape` has nothing else to take a secret from. */
export function reshaped<Result extends JsonValue>(
  shown: ShownValue,
  reshape: (value: JsonValue) => Result,
): Shown<Result> {
  return reshape(shown) as Shown<Result>;
}
