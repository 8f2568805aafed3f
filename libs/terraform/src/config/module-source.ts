/** The others, such as `sshkey` and `aws_access_key_secret`, may be credentials. */
const HARMLESS_ARGUMENTS = /^(ref|depth|archive|checksum|version|region)=/;

/** A module's source without what could sign in to its host. A token can stand where a user's name does. */
export function withoutCredentials(source: string): string {
  const [, place = '', query] =
    /^([^?]*)(?:\?(.*))?$/s.exec(source.replace(/:\/\/(?!git@)[^/]*@/, '://')) ?? [];
  const kept = query?.split('&').filter((argument) => HARMLESS_ARGUMENTS.test(argument)) ?? [];
  return kept.length > 0 ? `${place}?${kept.join('&')}` : place;
}
