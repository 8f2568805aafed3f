const AGE_UNITS = [
  ['y', 365 * 86_400_000],
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
] as const;

const ZONE_NAME = new Intl.DateTimeFormat('en', { timeZoneName: 'short' });

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatAge(ms: number): string {
  const unit = AGE_UNITS.find(([, size]) => ms >= size);
  return unit ? `${Math.floor(ms / unit[1])}${unit[0]} ago` : 'just now';
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** In the reader's time zone, as year-month-day. */
export function formatTime(time: string): string {
  return new Date(time).toLocaleString('sv');
}

/** The same, with the zone's name. */
export function formatZonedTime(time: string): string {
  const zone = ZONE_NAME.formatToParts(new Date(time)).find(({ type }) => type === 'timeZoneName');
  return `${formatTime(time)} ${zone?.value}`;
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** `replace_because_tainted` and `block-removed` as words. */
export function inWords(name: string): string {
  return name.replace(/[_-]/g, ' ');
}

/** `provider["registry.terraform.io/hashicorp/aws"].eu` as `aws.eu`. */
export function providerName(provider: string): string {
  return provider.replace(/provider\["(?:[^"]*\/)?([^"/]*)"\]/, '$1');
}

/** Unique in a state, and the id of the object's node in a graph. */
export function objectName({ address, deposed }: { address: string; deposed?: string }): string {
  return deposed === undefined ? address : `${address} (deposed object ${deposed})`;
}

/** When an outside change was made, as closely as it is known. */
export function formatWindow(since: string | undefined, until: string): string {
  return since
    ? `between ${formatTime(since)} and ${formatZonedTime(until)}`
    : `before ${formatZonedTime(until)}`;
}

/** `registry.terraform.io/hashicorp/aws` with the alias `eu` as `aws.eu`. */
export function sourceName(source: string, alias?: string): string {
  return source.slice(source.lastIndexOf('/') + 1) + (alias ? `.${alias}` : '');
}
