import { parseHandshake } from './handshake.js';

describe("a provider's first line", () => {
  it.each([
    ['1|5|unix|/tmp/plugin 1|grpc|', { path: '/tmp/plugin 1' }],
    ['1|6|tcp|127.0.0.1:10000|grpc\r', { host: '127.0.0.1', port: 10000 }],
    [' 1|6|tcp|[::1]:1234|grpc|extra|true', { host: '::1', port: 1234 }],
    ['1|6|tcp|:1234|grpc', { host: 'localhost', port: 1234 }],
  ])('may be %j', (line, address) => {
    expect(parseHandshake(line)).toMatchObject({ address, certificate: undefined });
  });

  it.each([
    '',
    '1|4|unix|/a|grpc',
    '2|5|unix|/a|grpc',
    '1|5|unix|/a',
    '1|5|unix|/a|netrpc',
    '1|5|tcp|a|grpc',
    '1|5|tcp|a:70000|grpc',
  ])('may not be %j', (line) => expect(parseHandshake(line)).toBeUndefined());
});
