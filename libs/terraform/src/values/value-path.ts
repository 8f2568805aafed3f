/** A string is an object's attribute; `key` is an element of a list or map. A path into a set ends at the set. */
export type ValueStep = string | { readonly key: string | number };

/** A path as records, plan files and states store it. Code works on the `FieldPath` that `fieldPathOf` gives. */
export type ValuePath = readonly ValueStep[];
