export type Clock = () => Date;

/** Returns a new UUID. */
export type IdSource = () => string;
