import { withoutCredentials } from './module-source.js';

it.each([
  ['terraform-aws-modules/vpc/aws', 'terraform-aws-modules/vpc/aws'],
  ['git::ssh://git@example.com/net.git//vpc?ref=v1.2', 'git::ssh://git@example.com/net.git//vpc?ref=v1.2'],
  ['git::https://ci:p@ss@example.com/net.git?ref=v1', 'git::https://example.com/net.git?ref=v1'],
  ['git::https://a-token@example.com/net.git', 'git::https://example.com/net.git'],
  ['git@example.com:net.git?sshkey=AAAA&depth=1', 'git@example.com:net.git?depth=1'],
  ['https://example.com/vpc.zip?X-Amz-Signature=abc', 'https://example.com/vpc.zip'],
])('shows the source %s as %s', (source, shown) => expect(withoutCredentials(source)).toBe(shown));
